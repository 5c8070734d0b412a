// Filters a batch of the broad phase's pairs: drops those that are idle or clearly apart, and runs
// the SIMD overlap test on the rest where it applies.
#pragma once

#include "world/broad_phase/types.h"
#include "world/contacts/simd_shapes.h"
#include "world/state.h"

enum {
    FILTER_BATCH_PAIRS = 256,
};

typedef struct PairFilter {
    size_t count;
    Pair *pairs[FILTER_BATCH_PAIRS];
    SimdTest tests[FILTER_BATCH_PAIRS + 1]; // the last takes the padding lanes
} PairFilter;

// Takes at most FILTER_BATCH_PAIRS.
void pair_filter_run(const World *world, Pair *pairs, size_t count, PairFilter *filter);

// For a pair with no dynamic sprite, given the union of its flags. A walker that moves by sweeps is
// in no solid, unless it is crushed.
static inline bool pair_is_swept_clear(const World *world, Slot a, Slot b, uint32_t flags) {
    const SpriteStatus *status = world->sprites.status;
    return (flags & (IS_WALKER | IS_SENSOR | IS_LEDGE)) == IS_WALKER &&
           world->settings.rules->swept_walkers && !status[a].crushed && !status[b].crushed;
}

// Rounding cannot change the sign of a distance of more than this many times `tie`.
#define CERTAIN_BEYOND_TIES 4

static inline bool simd_test_is_apart(const SimdTest *test) {
    return test->distance > CERTAIN_BEYOND_TIES * fabsf(test->tie);
}

static inline bool simd_test_is_overlap(const SimdTest *test) {
    return test->distance < -CERTAIN_BEYOND_TIES * fabsf(test->tie);
}

// A pair that was tested the other way round has a negative tie.
static inline void simd_test_mtv(const SimdTest *test, float mtv[2]) {
    float depth = -test->distance * copysignf(1, test->tie);
    mtv[0] = test->normal_x * depth + 0.0F;
    mtv[1] = test->normal_y * depth + 0.0F;
}
