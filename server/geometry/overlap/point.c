// Whether a point is inside a shape. One that lies on the edges of parts is inside all the same if
// each of those edges has another part behind it.
#include "geometry/casts/ray_cast.h"

#include "geometry/shapes/minkowski.h"

// How far along an edge, in tolerances, to look behind it. A notch narrower than the inverse of
// this, in radians, is closed at its very tip.
#define BEHIND_EDGE_TOLERANCES 256

// How far above a hit to look for more of the shape, in multiples of how deep the hit may lie.
#define ABOVE_HIT_DEPTHS 8

typedef struct Spot {
    const Shape *shape;
    Vec2 point;
    double tolerance;
    bool deep, on_edge, on_outline;
} Spot;

double part_distance(const Part *part, Vec2 point) {
    if (part->count == 1)
        return vec_length(vec_sub(point, part->points[0])) - part->radius;
    const Part dot = {.points = &(Vec2){0, 0}, .count = 1};
    return convex_gap(&dot, (Pose){point, ROT_NONE}, part, POSE_ORIGIN).distance;
}

static bool visit_around(Spot *spot, PartVisitor *visit) {
    return shape_visit_parts(
        spot->shape, box_grow((Box){spot->point, spot->point}, spot->tolerance), visit, spot);
}

static bool misses_spot(void *context, uint32_t number, const Part *part) {
    (void)number;
    const Spot *spot = context;
    return part_distance(part, spot->point) > TIE_SHARE * spot->tolerance;
}

static bool edge_is_outline(const Spot *spot, const Part *part, uint32_t edge) {
    Vec2 start = part->points[edge];
    Vec2 normal = part->normals[edge];
    Vec2 tangent = vec_perp(normal);
    Vec2 arm = vec_sub(spot->point, start);
    double length = vec_dot(vec_sub(part->points[part_after(part, edge)], start), tangent);
    double along = vec_dot(arm, tangent);
    if (fabs(vec_dot(arm, normal)) > spot->tolerance)
        return false;
    for (int way = -1; way <= 1; way += 2) {
        double there = along + way * BEHIND_EDGE_TOLERANCES * spot->tolerance;
        Spot behind = *spot;
        behind.point = vec_add_scaled(vec_add_scaled(start, normal, spot->tolerance), tangent,
                                      real_clamp(there, 0, length));
        if (visit_around(&behind, misses_spot))
            return true;
    }
    return false;
}

static bool place_spot(void *context, uint32_t number, const Part *part) {
    (void)number;
    Spot *spot = context;
    double distance = part_distance(part, spot->point);
    spot->deep = distance < -spot->tolerance;
    if (!spot->deep && distance <= spot->tolerance && part->count > 2) {
        spot->on_edge = true;
        for (uint32_t edge = 0; edge < part->count && !spot->on_outline; edge++)
            spot->on_outline = edge_is_outline(spot, part, edge);
    }
    return !spot->deep;
}

static bool convex_contains(const Part *part, Vec2 point, double tolerance) {
    if (part->count <= 2)
        return part_distance(part, point) < -tolerance;
    double height = -INFINITY;
    for (uint32_t i = 0; i < part->count; i++)
        height = real_max(height, vec_dot(part->normals[i], vec_sub(point, part->points[i])));
    return height < -tolerance;
}

bool shape_contains(const Shape *shape, Pose pose, Vec2 point) {
    Vec2 local = pose_undo(pose, point);
    if (vec_dot(local, local) >= shape->reach * shape->reach)
        return false;
    if (shape_is_convex(shape))
        return convex_contains(&shape->convex, local, shape_point_tolerance(shape));
    Spot spot = {shape, local, .tolerance = shape_point_tolerance(shape)};
    visit_around(&spot, place_spot);
    return spot.deep || (spot.on_edge && !spot.on_outline);
}

bool shape_faces(const Shape *shape, Pose pose, const Hit *hit, Vec2 facing, double depth) {
    double cosine = vec_dot(hit->normal, facing);
    if (cosine <= FACING_MARGIN)
        return false;
    // Leaning away from the normal, this finds a part that only continues the side of the one hit.
    Vec2 outward = vec_add_scaled(facing, hit->normal, -cosine / 2);
    Vec2 above = vec_add_scaled(hit->point, outward, ABOVE_HIT_DEPTHS * depth);
    return shape_is_convex(shape) || !shape_contains(shape, pose, above);
}
