// When two moving shapes first touch.
#pragma once

#include "geometry/shape.h"
#include "geometry/trig.h"

// A steady motion over the fractions 0 to 1: the pivot goes straight while the shape turns on it.
typedef struct Path {
    Vec2 pivot; // in the shape's frame
    Vec2 start, shift;
    double angle, turn;
} Path;

typedef struct Hit {
    double fraction;
    Vec2 normal; // from b towards a
    Vec2 point;
} Hit;

static inline Path path_straight(Vec2 pos, double angle, Vec2 shift) {
    return (Path){.start = pos, .shift = shift, .angle = angle};
}

static inline Pose path_pose(const Path *path, double fraction) {
    Rot rot = rot_of(path->angle + path->turn * fraction);
    Vec2 pivot = vec_add_scaled(path->start, path->shift, fraction);
    return (Pose){vec_sub(pivot, rot_apply(rot, path->pivot)), rot};
}

// The first fraction at which the parts' distance falls to `distance`, which may be negative: a
// depth. It is 0 if they start at or below it. False if they stay above it. The work is bounded.
bool convex_sweep(const Part *a, const Path *path_a, const Part *b, const Path *path_b,
                  double distance, Hit *hit);

// Visits once each pair of parts that may come within `margin` on the way. False if stopped.
bool shape_visit_swept_pairs(const Shape *a, const Path *path_a, const Shape *b, const Path *path_b,
                             double margin, PartPairVisitor *visit, void *context);

// The first touch that leads to an overlap: sliding along a surface, or leaving it, is no hit.
// Shapes that start overlapped hit at fraction 0.
bool shapes_sweep(const Shape *a, const Path *path_a, const Shape *b, const Path *path_b, Hit *hit);

// A direction is along a ledge's if it is more than this far from square to it, in radians.
#define FACING_MARGIN 0x1p-20

// The unit direction of a ledge's solid side in the world, or zero for a sprite that is no ledge.
static inline Vec2 ledge_facing(Vec2 one_way, Rot rot) {
    return vec_is_zero(one_way) ? one_way : rot_apply(rot, vec_unit(one_way));
}

// As shapes_sweep, where `b` is a ledge whose solid side faces along the unit vector at the
// start, and turns with it. Only what arrives at that side hits, and an overlap at the start does
// not. With a zero vector it is shapes_sweep.
bool shapes_sweep_ledge(const Shape *a, const Path *path_a, const Shape *b, const Path *path_b,
                        Vec2 facing, Hit *hit);
