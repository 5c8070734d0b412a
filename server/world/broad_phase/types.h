// What the broad phase keeps. All of it is a cache, which no result depends on.
#pragma once

#include "base/sort.h"
#include "world/broad_phase/tree.h"
#include "world/types.h"

typedef struct Pair {
    Slot a, b; // a has the lower id
    // A solid pair can have no manifold until its sprites' travels add up to this.
    float apart_until;
} Pair;

// An `apart_until` that always calls for a look, and tells what the last one found.
#define PAIR_HAD_MANIFOLD (-1.0F)

// For a pair whose travels add up to `travel`, and that is at least `gap` from needing a manifold.
static inline float pair_apart_until_gap(float travel, float gap) {
    return (travel + 0.99F * gap) * (1 - 0x1p-20F);
}

// The same, where the gap may be none.
static inline float pair_apart_until(float travel, float gap) {
    return gap > 0 ? pair_apart_until_gap(travel, gap) : 0;
}

typedef ARRAY(Pair) PairArray;

enum {
    // The second sprite of a pair is anywhere in memory, so a pass over the pairs prefetches it
    // this far ahead. The array always has room for that many more.
    PAIRS_AHEAD = 24,
};

typedef struct BroadPhase {
    Tree static_tree, moving_tree;
    PairArray pairs;
    KeyedArray found; // new pairs, by pair_key, with their slots as value and extra
    uint32_t searches_under_way;
} BroadPhase;
