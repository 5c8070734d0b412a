// How a shape moves during a sweep.
#pragma once

#include "geometry/trig.h"

// A steady motion over the fractions 0 to 1: the pivot goes straight while the shape turns on it.
typedef struct Path {
    Vec2 pivot; // in the shape's frame
    Vec2 start, shift;
    double angle, turn;
} Path;

// What is left of a sweep: the fraction after which no hit matters, and the work that it may take.
typedef struct SweepScope {
    double until;
    int64_t work_left;
    double slack; // how far short of its distance a sweep of turning parts may stop
} SweepScope;

static inline Path path_straight(Vec2 pos, double angle, Vec2 shift) {
    return (Path){.start = pos, .shift = shift, .angle = angle};
}

static inline Pose path_pose(const Path *path, double fraction) {
    Rot rot = rot_of(path->angle + path->turn * fraction);
    Vec2 pivot = vec_add_scaled(path->start, path->shift, fraction);
    return (Pose){vec_sub(pivot, rot_apply(rot, path->pivot)), rot};
}

// The velocity of the shape's material at a point, with the whole path as the unit of time.
static inline Vec2 path_velocity(const Path *path, double fraction, Vec2 point) {
    Vec2 arm = vec_sub(point, vec_add_scaled(path->start, path->shift, fraction));
    return vec_add_scaled(path->shift, vec_perp(arm), path->turn);
}
