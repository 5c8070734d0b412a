// Where one convex part, the rider, bears on another, the base: one or two points with a common
// normal. Everything is in the base's frame.
#pragma once

#include "geometry/shapes/shape.h"

typedef struct Patch {
    Vec2 normal; // from the base towards the rider
    Vec2 points[2];
    double separations[2]; // along the normal; negative in an overlap
    uint32_t count;
    double distance;      // if none was found: at most how far apart the parts are
    bool normal_on_rider; // it is one of the rider's faces, and turns with it
} Patch;

// False if the parts are further apart than `margin`.
bool patch_find(const Part *base, const Part *rider, Pose pose, double margin, Patch *patch);

// The same for a given normal. Neither part may be a circle.
bool patch_find_along(const Part *base, const Part *rider, Pose pose, Vec2 normal, double margin,
                      Patch *patch);

static inline double patch_separation(const Patch *patch) {
    return real_min(patch->separations[0], patch->separations[patch->count - 1]);
}
