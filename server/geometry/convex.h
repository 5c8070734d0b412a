// Distance and depth between two convex parts: the exact test that all others defer to.
#pragma once

#include "geometry/shape.h"

// Parts overlap when they are deeper in each other than this share of the smaller one's extent.
// Anything less is touching: it absorbs the rounding in 0.1 + 0.2 and in a quarter turn.
#define TOUCH_SHARE 0x1p-20

// Of equally short ways out, the one nearest to this direction wins: -y, then -x, +x, +y.
#define TIE_DIRECTION ((Vec2){-0.3125, -0.9375})

typedef struct Separation {
    Vec2 normal;     // from b towards a
    double distance; // minus the depth, where they overlap
    Vec2 point;      // where they are nearest or deepest, midway between the surfaces
} Separation;

static inline double touch_tolerance(const Part *a, const Part *b) {
    return TOUCH_SHARE * real_min(a->extent, b->extent);
}

Separation convex_separation(const Part *a, Pose pose_a, const Part *b, Pose pose_b);

// The greatest dot product of any of the part's points with the unit vector, both in its own frame.
double convex_support(const Part *part, Vec2 direction);

// How far `a` must move along the unit vector to be clear of `b`; negative if it could move that
// far back before they touch. False if they meet nowhere on that line.
bool convex_exit_along(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 direction,
                       double *distance);
