#include "fuzz.h"

#include "sim/snapshot/snapshot.h"

#include <stdio.h>

enum {
    TWIN_TICKS = 3,
    CLOCK_READING_NS = NS_PER_MS / 4,
};

void check_error(const Error *error) {
    Bytes message = bytes_of(error->message);
    assert(error->code != ERROR_NONE && message.size > 0 && bytes_are_utf8(message));
}

static void check_same_state(Sim *a, Sim *b, Heap *heap) {
    Output of_a = {.heap = heap};
    Output of_b = {.heap = heap};
    snapshot_write(&of_a, a);
    snapshot_write(&of_b, b);
    assert(of_a.failed || of_b.failed ||
           (of_a.size == of_b.size && memcmp(of_a.bytes, of_b.bytes, of_a.size) == 0));
    output_free(&of_a);
    output_free(&of_b);
}

// NULL if memory runs out. The twin runs on another back end, which must make no difference.
static Sim *reload(Sim *sim, Heap *heap) {
    Output snapshot = {.heap = heap};
    snapshot_write(&snapshot, sim);
    Error error;
    Sim *twin = NULL;
    if (!snapshot.failed) {
        twin = snapshot_read(output_bytes(&snapshot), heap, BACKEND_PLAIN, &error);
        if (!twin && !error_is_out_of_memory(&error)) {
            fprintf(stderr, "a state cannot be loaded again: %s\n", error.message);
            abort();
        }
    }
    output_free(&snapshot);
    return twin;
}

void check_goes_on_from_snapshot(Sim *sim, Heap *heap) {
    Sim *twin = reload(sim, heap);
    Error error;
    int ticks = 0;
    while (twin && ticks < TWIN_TICKS && sim_tick(sim, &error) && sim_tick(twin, &error))
        ticks++;
    if (ticks == TWIN_TICKS) {
        check_same_state(sim, twin, heap);
        sim_destroy(reload(sim, heap));
    }
    sim_destroy(twin);
}

size_t piece_bytes(size_t size) {
    const size_t choices[] = {7, 61, 509, size};
    return choices[size % COUNT_OF(choices)];
}

void fuzz_server_start(FakeServer *server, CoreSettings settings) {
    settings.max_memory_bytes = FUZZ_MEMORY_BYTES;
    if (!fake_start_with(server, &settings))
        abort();
    server->reading_ns = CLOCK_READING_NS;
}

void fuzz_server_finish_calls(FakeServer *server) {
    while (server->core.session_count > 0)
        fake_run_once(server);
}
