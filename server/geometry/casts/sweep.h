// When two moving shapes first touch.
#pragma once

#include "geometry/casts/convex_sweep.h"
#include "geometry/overlap/part_pairs.h"

// The unit direction of a ledge's solid side in the world, or zero for a sprite that is no ledge.
static inline Vec2 ledge_facing(Vec2 one_way, Rot rot) {
    return vec_is_zero(one_way) ? one_way : rot_apply(rot, vec_unit(one_way));
}

// The first touch that leads to an overlap: sliding along a surface, or leaving it, is no hit.
// Shapes that start overlapped hit at fraction 0.
//
// Unless `facing` is zero, `b` is a ledge whose solid side faces along that unit vector at the
// start, and turns with it. Only what arrives at that side hits, and an overlap at the start does
// not.
//
// If the work runs out, the answer is the first hit found by then.
bool shapes_sweep_within(const Shape *a, const Path *path_a, const Shape *b, const Path *path_b,
                         Vec2 facing, int64_t *work_left, Hit *hit);

static inline bool shapes_sweep_ledge(const Shape *a, const Path *path_a, const Shape *b,
                                      const Path *path_b, Vec2 facing, Hit *hit) {
    return shapes_sweep_within(a, path_a, b, path_b, facing, &(int64_t){SEARCH_WORK}, hit);
}

static inline bool shapes_sweep(const Shape *a, const Path *path_a, const Shape *b,
                                const Path *path_b, Hit *hit) {
    return shapes_sweep_ledge(a, path_a, b, path_b, (Vec2){0, 0}, hit);
}
