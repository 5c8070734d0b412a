// Whether a point is inside a shape. One that lies on the edges of parts is inside all the same if
// each of those edges has another part behind it.
#include "geometry/overlap/point.h"

#include "geometry/shapes/minkowski.h"

// How far along an edge, in tolerances, to look behind it. A notch narrower than the inverse of
// this, in radians, is closed at its very tip.
#define BEHIND_EDGE_TOLERANCES 256

// How far above a hit to look for more of the shape, in multiples of how deep the hit may lie.
#define ABOVE_HIT_DEPTHS 8

typedef struct PointTest {
    const Shape *shape;
    Vec2 point;
    double tolerance;
    bool deep, on_edge, on_outline;
} PointTest;

double part_distance(const Part *part, Vec2 point) {
    if (part->count == 1)
        return vec_length(vec_sub(point, part->points[0])) - part->radius;
    const Part dot = {.points = &(Vec2){0, 0}, .count = 1};
    return convex_gap(&dot, (Pose){point, ROT_NONE}, part, POSE_ORIGIN).distance;
}

static bool visit_around(PointTest *test, PartVisitor *visit) {
    return shape_visit_parts(
        test->shape, box_grow((Box){test->point, test->point}, test->tolerance), visit, test);
}

static bool part_misses_point(void *context, uint32_t number, const Part *part) {
    (void)number;
    const PointTest *test = context;
    return part_distance(part, test->point) > TIE_SHARE * test->tolerance;
}

static bool edge_is_outline(const PointTest *test, const Part *part, uint32_t edge) {
    Vec2 start = part->points[edge];
    Vec2 normal = part->normals[edge];
    Vec2 tangent = vec_perp(normal);
    Vec2 arm = vec_sub(test->point, start);
    double length = vec_dot(vec_sub(part->points[part_after(part, edge)], start), tangent);
    double along = vec_dot(arm, tangent);
    if (fabs(vec_dot(arm, normal)) > test->tolerance)
        return false;
    for (int way = -1; way <= 1; way += 2) {
        double there = along + way * BEHIND_EDGE_TOLERANCES * test->tolerance;
        PointTest behind = *test;
        behind.point = vec_add_scaled(vec_add_scaled(start, normal, test->tolerance), tangent,
                                      real_clamp(there, 0, length));
        if (visit_around(&behind, part_misses_point))
            return true;
    }
    return false;
}

static bool classify_against_part(void *context, uint32_t number, const Part *part) {
    (void)number;
    PointTest *test = context;
    double distance = part_distance(part, test->point);
    test->deep = distance < -test->tolerance;
    if (!test->deep && distance <= test->tolerance && part->count > 2 && part->radius == 0) {
        test->on_edge = true;
        for (uint32_t edge = 0; edge < part->count && !test->on_outline; edge++)
            test->on_outline = edge_is_outline(test, part, edge);
    }
    return !test->deep;
}

static bool convex_contains(const Part *part, Vec2 point, double tolerance) {
    if (part->count <= 2 || part->radius > 0)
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
    PointTest test = {shape, local, .tolerance = shape_point_tolerance(shape)};
    visit_around(&test, classify_against_part);
    return test.deep || (test.on_edge && !test.on_outline);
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
