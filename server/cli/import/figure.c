#include "cli/import/figure.h"

#include "geometry/trig.h"

// How far, in pixels, a polygon may fall inside the curve that it stands for.
#define CURVE_TOLERANCE 0.1
// The share by which two lengths may differ and still count as one.
#define SAME_LENGTH 1e-9

enum {
    QUARTER_EDGES_MIN = 4,
    QUARTER_EDGES_MAX = 64,
};

static Vec2 affine_turn(Affine affine, Vec2 direction) {
    return vec_add_scaled(vec_scale(affine.x, direction.x), affine.y, direction.y);
}

Vec2 affine_apply(Affine affine, Vec2 point) {
    return vec_add(affine.origin, affine_turn(affine, point));
}

Affine affine_compose(Affine outer, Affine inner) {
    return (Affine){affine_turn(outer, inner.x), affine_turn(outer, inner.y),
                    affine_apply(outer, inner.origin)};
}

Affine affine_of_pose(Vec2 pos, double degrees) {
    Rot rot = rot_of(degrees / 180 * PI);
    if (fmod(degrees, 90) == 0)
        rot = (Rot){round(rot.cos), round(rot.sin)};
    return (Affine){{rot.cos, rot.sin}, {-rot.sin, rot.cos}, pos};
}

static bool has_points(const Figure *figure) {
    return figure->kind == FIGURE_POLYGON || figure->kind == FIGURE_POLYLINE;
}

bool figure_is_point(const Figure *figure) {
    if (!has_points(figure))
        return vec_is_zero(figure->size);
    for (uint32_t i = 1; i < figure->point_count; i++)
        if (!vec_equal(figure->points[i], figure->points[0]))
            return false;
    return true;
}

Vec2 figure_point(const Figure *figure) {
    return affine_apply(figure->placement,
                        figure->point_count > 0 ? figure->points[0] : (Vec2){0, 0});
}

static bool is_upright(Affine affine) {
    return (affine.x.y == 0 && affine.y.x == 0) || (affine.x.x == 0 && affine.y.y == 0);
}

// Of an upright figure.
static Box placed_bounds(const Figure *figure) {
    Vec2 from = figure->placement.origin;
    Vec2 to = affine_apply(figure->placement, figure->size);
    return box_union((Box){from, from}, (Box){to, to});
}

// A polygon that lies within the rectangle fills it if it has the same area.
static bool polygon_fills(const Figure *figure, Vec2 size) {
    Box cell = box_grow((Box){{0, 0}, size}, SAME_LENGTH * size.x);
    double doubled_area = 0;
    Vec2 previous = affine_apply(figure->placement, figure->points[figure->point_count - 1]);
    for (uint32_t i = 0; i < figure->point_count; i++) {
        Vec2 point = affine_apply(figure->placement, figure->points[i]);
        if (!box_meets(cell, (Box){point, point}))
            return false;
        doubled_area += vec_cross(previous, point);
        previous = point;
    }
    return fabs(fabs(doubled_area) / (2 * size.x * size.y) - 1) <= SAME_LENGTH;
}

bool figure_fills(const Figure *figure, Vec2 size) {
    if (figure->kind == FIGURE_POLYGON)
        return polygon_fills(figure, size);
    Box bounds = placed_bounds(figure);
    double gap = vec_length(bounds.min) + vec_length(vec_sub(bounds.max, size));
    return figure->kind == FIGURE_RECTANGLE && is_upright(figure->placement) &&
           gap <= SAME_LENGTH * size.x;
}

static Value shape_of(ValuePool *pool, const char *kind, Value body) {
    Value shape = pool_map(pool, 3);
    map_append(&shape, kind, body);
    return shape;
}

static Value shape_of_points(ValuePool *pool, const char *kind, Affine placement,
                             const Vec2 *points, size_t count) {
    Value list = pool_list(pool, count);
    for (size_t i = 0; i < count; i++)
        list_append(&list, pool_vec(pool, affine_apply(placement, points[i])));
    return shape_of(pool, kind, list);
}

static Value rectangle_shape(const Figure *figure, ValuePool *pool) {
    Vec2 size = figure->size;
    if (!is_upright(figure->placement)) {
        const Vec2 corners[] = {{0, 0}, {size.x, 0}, size, {0, size.y}};
        return shape_of_points(pool, "polygon", figure->placement, corners, 4);
    }
    Box bounds = placed_bounds(figure);
    Vec2 span = affine_turn(figure->placement, size);
    const double numbers[] = {bounds.min.x, bounds.min.y, fabs(span.x), fabs(span.y)};
    Value list = pool_list(pool, 4);
    for (size_t i = 0; i < 4; i++)
        list_append(&list, value_of_real(numbers[i]));
    return shape_of(pool, "rect", list);
}

// Four quarters of an ellipse with these radii, about the corners of a rectangle that reaches
// `straight` each way from the figure's centre.
static Value rounded_polygon(const Figure *figure, Vec2 radii, Vec2 straight, ValuePool *pool) {
    Affine placement = figure->placement;
    double reach = real_max(vec_length(placement.x) * radii.x, vec_length(placement.y) * radii.y);
    // An edge that spans the angle a falls short by reach * a^2 / 8.
    double wanted = ceil(PI / 2 * sqrt(reach / (8 * CURVE_TOLERANCE)));
    int edges =
        wanted < QUARTER_EDGES_MAX ? (int)real_max(wanted, QUARTER_EDGES_MIN) : QUARTER_EDGES_MAX;
    static const Vec2 sides[] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    Vec2 points[4 * (QUARTER_EDGES_MAX + 1)];
    size_t count = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        for (int i = 0; i < edges + !vec_is_zero(straight); i++) {
            Vec2 unit = affine_of_pose((Vec2){0, 0}, 90 * quarter + 90.0 * i / edges).x;
            points[count++] =
                (Vec2){figure->size.x / 2 + sides[quarter].x * straight.x + unit.x * radii.x,
                       figure->size.y / 2 + sides[quarter].y * straight.y + unit.y * radii.y};
        }
    }
    return shape_of_points(pool, "polygon", placement, points, count);
}

static Value round_shape(const Figure *figure, ValuePool *pool, Vec2 *offset) {
    Vec2 half = {fabs(figure->size.x) / 2, fabs(figure->size.y) / 2};
    double least = real_min(half.x, half.y);
    Vec2 radii = figure->kind == FIGURE_ELLIPSE ? half : (Vec2){least, least};
    Vec2 straight = vec_sub(half, radii);
    Vec2 across = vec_scale(figure->placement.x, radii.x);
    Vec2 down = vec_scale(figure->placement.y, radii.y);
    double radius = vec_length(across);
    if (fabs(vec_length(down) - radius) > SAME_LENGTH * radius ||
        fabs(vec_dot(across, down)) > SAME_LENGTH * radius * radius)
        return rounded_polygon(figure, radii, straight, pool);
    Vec2 centre = vec_scale(figure->size, 0.5);
    if (vec_is_zero(straight)) {
        *offset = affine_apply(figure->placement, centre);
        return shape_of(pool, "circle", value_of_real(radius));
    }
    const Vec2 ends[] = {vec_sub(centre, straight), vec_add(centre, straight)};
    Value shape = shape_of_points(pool, "capsule", figure->placement, ends, 2);
    map_append(&shape, "radius", value_of_real(radius));
    return shape;
}

static bool is_flat(const Vec2 *points, uint32_t count) {
    Vec2 direction = {0, 0};
    for (uint32_t i = 1; i < count; i++) {
        Vec2 step = vec_sub(points[i], points[0]);
        if (fabs(vec_cross(direction, step)) >
            SAME_LENGTH * vec_length(direction) * vec_length(step))
            return false;
        if (!vec_is_zero(step))
            direction = step;
    }
    return true;
}

Value figure_shape(const Figure *figure, ValuePool *pool, Vec2 *offset) {
    *offset = (Vec2){0, 0};
    if (has_points(figure)) {
        bool is_line =
            figure->kind == FIGURE_POLYLINE || is_flat(figure->points, figure->point_count);
        return shape_of_points(pool, is_line ? "chain" : "polygon", figure->placement,
                               figure->points, figure->point_count);
    }
    if (figure->size.x == 0 || figure->size.y == 0)
        return shape_of_points(pool, "segment", figure->placement, (Vec2[]){{0, 0}, figure->size},
                               2);
    return figure->kind == FIGURE_RECTANGLE ? rectangle_shape(figure, pool)
                                            : round_shape(figure, pool, offset);
}
