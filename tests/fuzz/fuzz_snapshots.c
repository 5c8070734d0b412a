// Snapshots. The input is one, whose checksum and hash need not be right.
#include "forge.h"
#include "fuzz.h"

#include "sim/snapshot/snapshot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES};
    // With no space to spare, so that reading past its end is seen.
    Output snapshot = {.bytes = heap_alloc(&heap, size, 1), .size = size};
    memcpy(snapshot.bytes, data, size);
    forge_snapshot(&snapshot, 0);
    Error error;
    Sim *sim = snapshot_read(output_bytes(&snapshot), &heap, backend_fastest(), &error);
    heap_free(snapshot.bytes);
    if (sim)
        check_goes_on_from_snapshot(sim, &heap);
    else
        check_error(&error);
    sim_destroy(sim);
    assert(heap.used_bytes == 0);
    return 0;
}
