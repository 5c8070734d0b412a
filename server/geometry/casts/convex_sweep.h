// The time of impact of two convex parts.
#pragma once

#include "geometry/hit.h"
#include "geometry/path.h"
#include "geometry/shapes/types.h"

// The first fraction at which the parts' distance falls to `distance`, which may be negative: a
// depth. It is 0 if they start at or below it. False if they stay above it. The work is bounded.
bool convex_sweep(const Part *a, const Path *path_a, const Part *b, const Path *path_b,
                  double distance, Hit *hit);

// The same, and it takes its work from the scope. A hit after the scope's end may be missed.
bool convex_sweep_within(const Part *a, const Path *path_a, const Part *b, const Path *path_b,
                         double distance, SweepScope *scope, Hit *hit);
