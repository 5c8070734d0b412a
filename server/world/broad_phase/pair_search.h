// Finds the pairs of the proxies that have moved, and leaves them in the broad phase's `found`.
#pragma once

#include "base/error.h"
#include "world/types.h"

typedef enum PairSearchResult {
    PAIRS_FOUND,
    PAIRS_TOO_MANY,
    PAIRS_OUT_OF_MEMORY,
} PairSearchResult;

// Stops at more than `most` pairs, or more than `most_overlaps` whose shapes overlap. SIZE_MAX
// spares it the count of those, which `overlaps` otherwise gets.
PairSearchResult pair_search_run(World *world, size_t most, size_t most_overlaps, size_t *overlaps);
