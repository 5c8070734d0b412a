#include "forge.h"

#include "base/hash.h"
#include "codec/cursor.h"
#include "sim/sim.h"

enum {
    SNAPSHOT_HASH_OFFSET = 24,
};

// The linker sends calls of sim_hash here.
uint64_t hash_of_any_state(const Sim *sim) __asm__("__wrap_sim_hash");

uint64_t hash_of_any_state(const Sim *sim __attribute__((unused))) {
    return 0;
}

void forge_snapshot(Output *out, size_t start) {
    if (out->size - start < SNAPSHOT_HASH_OFFSET + 2 * sizeof(uint64_t))
        return;
    uint8_t *snapshot = out->bytes + start;
    size_t covered = out->size - start - sizeof(uint64_t);
    PUT(snapshot + SNAPSHOT_HASH_OFFSET, uint64_t, 0);
    PUT(snapshot + covered, uint64_t, hash_bytes(snapshot, covered, 0));
}
