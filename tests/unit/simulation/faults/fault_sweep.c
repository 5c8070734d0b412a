#include "simulation/faults/fault_sweep.h"

#include "simulation/faults/alloc_faults.h"
#include "simulation/faults/subprocess.h"

#include <stdio.h>

enum {
    LASTING_STRIDE = 4,
};

void attempt_begin(const Attempt *attempt) {
    if (attempt->nth == 0)
        return;
    MemoryDisk *disk = &attempt->harness->disk;
    alloc_faults.failures = disk->failures = 0;
    if (attempt->resource == RESOURCE_MEMORY) {
        alloc_faults.first_failing = alloc_faults.allocations + attempt->nth;
        alloc_faults.last_failing = attempt->lasts ? SIZE_MAX : alloc_faults.first_failing;
    } else {
        disk->first_failing = disk->operations + attempt->nth;
        disk->last_failing = attempt->lasts ? SIZE_MAX : disk->first_failing;
    }
}

void attempt_end(const Attempt *attempt) {
    *attempt->is_reached = alloc_faults.failures + attempt->harness->disk.failures > 0;
    harness_stop_faults(attempt->harness);
}

size_t sweep(Attempt attempt, void (*trial)(void *context), const char *name, size_t *wrong) {
    static bool *is_reached;
    if (!is_reached)
        is_reached = subprocess_shared_memory(sizeof *is_reached);
    attempt.is_reached = is_reached;
    const size_t most_wrong = *wrong + 3;
    for (size_t turn = 1; *wrong < most_wrong; turn++) {
        attempt.nth = turn / 2;
        attempt.lasts = turn % 2;
        if (attempt.lasts && attempt.resource == RESOURCE_MEMORY &&
            attempt.nth % LASTING_STRIDE != 0)
            continue;
        *is_reached = true;
        if (!subprocess_passes(trial, &attempt)) {
            ++*wrong;
            fprintf(stderr, "%s goes wrong when %s %zu fails%s\n", name,
                    attempt.resource == RESOURCE_MEMORY ? "allocation" : "disk operation",
                    attempt.nth, attempt.lasts ? ", and all after it" : "");
        }
        if (attempt.nth > 0 && !*is_reached)
            break;
    }
    return attempt.nth - 1;
}
