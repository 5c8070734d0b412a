// A quick proof that two moving parts stay apart, to spare them the search for a time of impact.
#pragma once

#include "geometry/path.h"
#include "geometry/shapes/types.h"

// One shape's motion in another's frame.
typedef struct RelativePath {
    Pose start, end;
    Vec2 pivot;     // in its own frame
    double bend;    // how far the pivot strays from the straight line between its ends
    double sagitta; // how much further a point strays, for each length from the pivot
} RelativePath;

// What all pairs of parts of two shapes share.
typedef struct SweepCull {
    RelativePath a_in_b, b_in_a;
} SweepCull;

SweepCull sweep_cull_of(const Path *path_a, const Path *path_b);

// True only if the parts stay further apart than `distance`, which may be negative: a depth. False
// proves nothing.
bool sweep_cull_clears(const SweepCull *cull, const Part *a, const Part *b, double distance);
