// Outlines as people draw them, made into clean rings of corners.
#pragma once

#include "geometry/shapes/types.h"

// 1 for a turn from +x towards +y, -1 for the other way, and 0 if it is straight within rounding.
static inline int turn_at(Vec2 before, Vec2 corner, Vec2 after) {
    const double straight_radians = 0x1p-40;
    Vec2 in = vec_sub(corner, before);
    Vec2 out = vec_sub(after, corner);
    double cross = vec_cross(in, out);
    double rounding = straight_radians * fabs(vec_dot(in, out));
    return (cross > rounding) - (cross < -rounding);
}

// Copies a line of points without those that repeat or lie straight on the way, and returns how
// many are left. A closed one also loses them where its ends join. `kept` may be `points`.
uint32_t outline_simplify(const Vec2 *points, uint32_t count, bool closed, Vec2 *kept);

// Simplifies a polygon, and winds it from +x towards +y.
uint32_t outline_clean(const Vec2 *points, uint32_t count, Vec2 *ring);

// Takes a clean ring.
bool outline_is_convex(const Vec2 *ring, uint32_t count);

// Checks that a polygon, as the client gave it, has an area and never meets itself.
bool outline_check(Heap *heap, const Vec2 *points, uint32_t count, Error *error);

// The corners of a circle, box, rect, segment or capsule, or the clean ring of a polygon. `core`
// must have room for 4 points, or for all of a polygon's.
uint32_t outline_of_def(const ShapeDef *def, Vec2 *core);
