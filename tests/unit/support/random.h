// Seeded random numbers that are the same everywhere.
#pragma once

#include "base/hash.h"

typedef struct Random {
    uint64_t seed, drawn;
} Random;

static inline uint64_t random_bits(Random *random) {
    random->drawn++;
    return hash_bytes(&random->drawn, sizeof random->drawn, random->seed);
}

static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)(random_bits(random) % bound);
}

static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}
