// The 64-bit hashes that a room's hash is summed from.
#pragma once

#include <stdint.h>
#include <string.h>

// Read through memcpy. The default of xxHash 0.8.3 breaks the aliasing rules, and once it is
// inlined GCC hashes what a variable held earlier.
#define XXH_FORCE_MEMORY_ACCESS 0
#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are hashed as they lie in memory");

static inline uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

#define hash_words(words, seed) hash_bytes(words, sizeof(words), seed)

// Adds one word to a hash, for less than hashing again would cost. No two words give the same
// result.
static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    uint64_t mixed = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

// The bits of a number, with -0 turned into 0.
static inline uint64_t word_of_real(double value) {
    uint64_t word;
    value += 0.0;
    memcpy(&word, &value, sizeof word);
    return word;
}

static inline uint64_t word_of_floats(float low, float high) {
    float both[2] = {low + 0.0F, high + 0.0F};
    uint64_t word;
    memcpy(&word, both, sizeof word);
    return word;
}
