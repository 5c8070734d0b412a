// Outlines as people draw them, made into clean rings of corners.
#pragma once

#include "geometry/shapes/face.h"

// 1 for a turn from +x towards +y, -1 for the other way, and 0 if it is straight within rounding.
static inline int turn_at(Vec2 before, Vec2 corner, Vec2 after) {
    const double straight_radians = 0x1p-40;
    Vec2 in = vec_sub(corner, before);
    Vec2 out = vec_sub(after, corner);
    double cross = vec_cross(in, out);
    double rounding = straight_radians * fabs(vec_dot(in, out));
    return (cross > rounding) - (cross < -rounding);
}

// Points of a welded outline are the same if neither coordinate differs by more than this.
double weld_distance(const Vec2 *points, uint32_t count);

Box edge_bounds(Edge edge);
// Whether they cross or touch.
bool edges_meet(Edge a, Edge b);

// Copies a line of points without those that repeat or lie straight on the way, and returns how
// many are left. A closed one also loses them where its ends join. `kept` may be `points`.
uint32_t outline_simplify(const Vec2 *points, uint32_t count, bool closed, Vec2 *kept);

// Takes a clean ring.
bool outline_is_convex(const Vec2 *ring, uint32_t count);

// Checks that a polygon, as the client gave it, has an area and never meets itself.
bool outline_check(Heap *heap, const Vec2 *points, uint32_t count, Error *error);

// The corners of a circle, box, rect, segment or capsule, or the clean ring of a polygon:
// simplified, and winding from +x towards +y. With `weld`, neighbours within the weld distance
// count as repeats. `core` must have space for 4 points, or for all of a polygon's.
uint32_t outline_of_def(const ShapeDef *def, bool weld, Vec2 *core);

// Whether welding would merge two neighbouring points of the ring.
bool outline_has_near_repeat(const Vec2 *ring, uint32_t count);
