// Screens a stretch of the broad phase's pairs: drops those that are idle or plainly apart, and
// puts the rest to the quick test where it applies.
#pragma once

#include "world/broad_phase/broad_phase.h"
#include "world/contacts/simd_shapes.h"

enum {
    SCREEN_PAIRS = 256,
};

typedef struct Screen {
    size_t count;
    Pair *pairs[SCREEN_PAIRS];
    QuickTest tests[SCREEN_PAIRS + 1]; // the last takes the padding lanes
} Screen;

// Takes at most SCREEN_PAIRS.
void screen_pairs(const World *world, Pair *pairs, size_t count, Screen *screen);

// Rounding cannot carry a distance across this many ties.
#define TIES_OF_DOUBT 4

static inline bool test_says_apart(const QuickTest *test) {
    return test->distance > TIES_OF_DOUBT * fabsf(test->tie);
}

static inline bool test_says_overlap(const QuickTest *test) {
    return test->distance < -TIES_OF_DOUBT * fabsf(test->tie);
}

// A pair that was tested the other way round has a negative tie.
static inline void test_mtv(const QuickTest *test, float mtv[2]) {
    float depth = -test->distance * copysignf(1, test->tie);
    mtv[0] = test->normal_x * depth + 0.0F;
    mtv[1] = test->normal_y * depth + 0.0F;
}
