// The origin against an axis-aligned box with rounded corners. That is the Minkowski difference of
// any two unturned boxes, capsules, circles or tiles, so these few operations give for such a pair
// what convex.h gives for every pair.
#pragma once

#include "geometry/overlap/convex.h"
#include "geometry/shapes/part.h"

// All points within `radius` of `core`, which may have no width or height.
typedef struct RoundedBox {
    Box core;
    double radius;
} RoundedBox;

// Where a move from the origin gets more than a tolerance deep, and the touch that leads there.
typedef struct Penetration {
    double deep, touch; // fractions of the move
    Vec2 normal;        // outward
} Penetration;

// Whether the core of a part fills its bounding box, when it is turned so.
static inline bool part_is_aligned(const Part *part, Rot rot) {
    const Vec2 *normals = part->normals;
    if (part->count == 1)
        return true;
    if (rot.sin != 0 || normals[0].x * normals[0].y != 0)
        return false;
    return part->count == 2 ||
           (part->count == 4 && normals[1].x * normals[1].y == 0 &&
            normals[2].x * normals[2].y == 0 && normals[3].x * normals[3].y == 0);
}

// The tight box of a placed part, without its radius.
static inline Box part_core_bounds(const Part *part, Pose pose) {
    const Vec2 *points = part->points;
    if (pose.rot.cos == 1 && part_is_aligned(part, pose.rot) && pose.rot.sin == 0) {
        Vec2 one = vec_add(points[0], pose.pos);
        Vec2 opposite = vec_add(points[part->count / 2], pose.pos);
        return box_union((Box){one, one}, (Box){opposite, opposite});
    }
    Part core = *part;
    core.radius = 0;
    return part_bounds(&core, pose);
}

// The origin's distance from the box, and the outward normal there. The point is not set.
static inline Separation rounded_box_gap(RoundedBox box) {
    Vec2 side = {box.core.min.x >= -box.core.max.x ? -1 : 1,
                 box.core.min.y >= -box.core.max.y ? -1 : 1};
    Vec2 out = {real_max(box.core.min.x, -box.core.max.x),
                real_max(box.core.min.y, -box.core.max.y)};
    double length = out.x > 0 && out.y > 0 ? vec_length(out) : 0;
    if (length > 0)
        return (Separation){.normal = {side.x * out.x / length, side.y * out.y / length},
                            .distance = length - box.radius};
    return (Separation){.normal = out.y >= out.x ? (Vec2){0, side.y} : (Vec2){side.x, 0},
                        .distance = real_max(out.x, out.y) - box.radius};
}

// The fraction at which a move enters the space between two parallel lines, negative if it starts
// there, or INFINITY. Lowers `exit` to the fraction at which it leaves.
static inline double slab_entry(double low, double high, double shift, double *exit) {
    if (shift == 0)
        return low < 0 && high > 0 ? -INFINITY : INFINITY;
    *exit = real_min(*exit, (shift > 0 ? high : low) / shift);
    return (shift > 0 ? low : high) / shift;
}

// The fraction at which a move that nears a circle enters it, or INFINITY.
static inline double circle_entry(Vec2 centre, double radius, Vec2 shift) {
    double squared = vec_dot(shift, shift);
    double along = vec_dot(centre, shift);
    double aside = vec_cross(centre, shift);
    double room = radius * radius * squared - aside * aside;
    return along > 0 && room > 0 ? real_max((along - sqrt(room)) / squared, 0) : INFINITY;
}

// False if the move stays within `tolerance` of the outside. One that starts deeper has both
// fractions 0, and the normal of its shortest way out.
static inline bool rounded_box_sweep(RoundedBox box, Vec2 shift, double tolerance,
                                     Penetration *found) {
    double radius = box.radius - tolerance;
    Box inner = box_grow(box.core, radius);
    double exit = 1;
    double enter_x = slab_entry(inner.min.x, inner.max.x, shift.x, &exit);
    double enter_y = slab_entry(inner.min.y, inner.max.y, shift.y, &exit);
    double enter = real_max(enter_x, enter_y);
    if (real_max(enter, 0) >= exit)
        return false;

    Vec2 at = vec_scale(shift, real_max(enter, 0));
    Vec2 nearest = {real_clamp(at.x, box.core.min.x, box.core.max.x),
                    real_clamp(at.y, box.core.min.y, box.core.max.y)};
    if (radius > 0 && nearest.x != at.x && nearest.y != at.y) {
        found->deep = circle_entry(nearest, radius, shift);
        if (found->deep > 1)
            return false;
        found->touch = circle_entry(nearest, box.radius, shift);
        found->normal = vec_unit(vec_sub(vec_scale(shift, found->touch), nearest));
    } else if (enter < 0) {
        *found = (Penetration){0, 0, rounded_box_gap(box).normal};
    } else if (enter_y >= enter_x) {
        double face = shift.y > 0 ? box.core.min.y - box.radius : box.core.max.y + box.radius;
        *found = (Penetration){enter, real_max(face / shift.y, 0), {0, shift.y > 0 ? -1 : 1}};
    } else {
        double face = shift.x > 0 ? box.core.min.x - box.radius : box.core.max.x + box.radius;
        *found = (Penetration){enter, real_max(face / shift.x, 0), {shift.x > 0 ? -1 : 1, 0}};
    }
    return true;
}
