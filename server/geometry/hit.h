// The results of ray casts, sweeps and overlap tests.
#pragma once

#include "geometry/vec.h"

#include <stdint.h>

typedef struct Hit {
    double fraction;
    Vec2 normal; // from b towards a
    Vec2 point;
} Hit;

typedef struct Overlap {
    Vec2 normal; // `a` is free once it moves by normal * depth
    double depth;
    Vec2 points[2];
    uint32_t point_count;
    bool approx; // it frees `a`, but a shorter move may too
} Overlap;

// A direction counts as along a ledge's if it is more than this far from perpendicular, in radians.
#define FACING_MARGIN 0x1p-20
