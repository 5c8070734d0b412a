#include "geometry/figures.h"

#include "support/check.h"

Heap *figure_heap(void) {
    static Heap heap;
    return &heap;
}

Shape *make_shape(ShapeDef def) {
    Error error;
    Shape *shape = shape_create(figure_heap(), &def, &error);
    if (!shape)
        fail_msg("%s", error.message);
    return shape;
}

Shape *make_circle(double radius) {
    return make_shape((ShapeDef){.kind = SHAPE_CIRCLE, .radius = radius});
}

Shape *make_rect(double left, double top, double width, double height) {
    ShapeDef def = POINTS_DEF(SHAPE_RECT, {left, top});
    def.size = (Vec2){width, height};
    return make_shape(def);
}

Shape *make_segment(Vec2 from, Vec2 to) {
    return make_shape(POINTS_DEF(SHAPE_SEGMENT, from, to));
}

Shape *make_tiles(const char *tiles, uint32_t columns, double size) {
    return make_shape((ShapeDef){.kind = SHAPE_TILES,
                                 .tiles = tiles,
                                 .count = (uint32_t)strlen(tiles) / columns,
                                 .columns = columns,
                                 .size = {size, size}});
}

Vec2 random_point(Random *random, double reach) {
    double x = random_between(random, -1, 1);
    return (Vec2){x * reach, random_between(random, -1, 1) * reach};
}

Pose random_pose(Random *random, double reach) {
    Vec2 pos = random_point(random, reach);
    return pose_of(pos, random_below(random, 4) ? random_between(random, -7, 7) : 0);
}

static Hull box_hull(double left, double top, double right, double bottom) {
    return (Hull){{{left, top}, {right, top}, {right, bottom}, {left, bottom}}, 4, 0};
}

// Corners round the origin, in either winding: on an ellipse, or at jagged distances inside it.
static Hull ring_hull(Random *random, Vec2 size, bool jagged) {
    Hull ring = {.count = 4 + random_below(random, 10) - !jagged};
    double winding = random_below(random, 2) ? 2 * PI : -2 * PI;
    for (uint32_t i = 0; i < ring.count; i++) {
        double angle = (i + random_between(random, -0.3, 0.3)) * winding / ring.count;
        double reach = jagged ? random_between(random, 0.2, 1.5) : 1;
        ring.points[i] = (Vec2){reach * size.x * cos(angle), reach * size.y * sin(angle)};
    }
    return ring;
}

// The description refers to the hull.
static ShapeDef random_convex_def(Random *random, double scale, Hull *hull) {
    Vec2 size = vec_add(random_point(random, 5 * scale), (Vec2){7 * scale, 7 * scale});
    *hull = (Hull){.count = 2};
    hull->points[0] = random_point(random, 9 * scale);
    hull->points[1] = random_point(random, 9 * scale);
    ShapeDef def = {.kind = SHAPE_SEGMENT, .points = hull->points, .size = size};
    switch (random_below(random, 6)) {
    case 0:
        *hull = (Hull){.count = 1, .radius = size.x};
        def.kind = SHAPE_CIRCLE;
        break;
    case 1:
        *hull = box_hull(-size.x / 2, -size.y / 2, size.x / 2, size.y / 2);
        def.kind = SHAPE_BOX;
        break;
    case 2:
        hull->radius = size.x / 3;
        def.kind = SHAPE_CAPSULE;
        break;
    case 3:
        break;
    default:
        *hull = ring_hull(random, size, false);
        def.kind = SHAPE_POLYGON;
    }
    if (hull->count > 2 && size.y < 4 * scale)
        hull->radius = size.x / 4;
    def.count = hull->count;
    def.radius = hull->radius;
    return def;
}

void figure_random_convex(Figure *figure, Random *random, double scale) {
    figure->count = 1;
    figure->shape = make_shape(random_convex_def(random, scale, figure->hulls));
}

static void random_star(Figure *figure, Random *random, double scale, ShapeKind kind) {
    Hull ring = ring_hull(random, (Vec2){10 * scale, 10 * scale}, true);
    bool loop = kind == SHAPE_POLYGON || random_below(random, 2);
    figure->count = ring.count - !loop;
    for (uint32_t i = 0; i < figure->count; i++)
        figure->hulls[i] = (Hull){{ring.points[i], ring.points[(i + 1) % ring.count], {0, 0}},
                                  kind == SHAPE_POLYGON ? 3 : 2,
                                  0};
    figure->shape = make_shape(
        (ShapeDef){.kind = kind, .loop = loop, .count = ring.count, .points = ring.points});
}

// Returns the tiles, which last until the next call.
static const char *random_tiles(Figure *figure, Random *random, double scale) {
    static char tiles[21];
    memcpy(tiles, "#...................", sizeof tiles);
    double size = 4 * scale;
    figure->count = 0;
    for (uint32_t i = 0; tiles[i]; i++) {
        if (i > 0 && random_below(random, 2))
            continue;
        uint32_t row = i / 5;
        tiles[i] = '#';
        figure->hulls[figure->count++] =
            box_hull(i % 5 * size, row * size, (i % 5 + 1) * size, (row + 1) * size);
    }
    figure->shape = make_tiles(tiles, 5, size);
    return tiles;
}

static ShapeChild place_child(ShapeDef def, Random *random, double scale) {
    Vec2 offset = random_point(random, 6 * scale);
    return (ShapeChild){def, offset, .angle = random_between(random, -3, 3)};
}

// A compound of two figures of any kind.
static void random_compound(Figure *figure, Random *random, double scale) {
    Figure parts[2];
    ShapeChild children[2];
    figure_random_convex(&parts[0], random, scale / 2);
    const char *tiles = NULL;
    if (random_below(random, 2))
        tiles = random_tiles(&parts[1], random, scale / 2);
    else
        random_star(&parts[1], random, scale / 2, SHAPE_POLYGON + random_below(random, 2));
    figure->count = 0;
    for (int i = 0; i < 2; i++)
        children[i] = place_child(parts[i].shape->def, random, scale);
    if (tiles)
        children[1].def.tiles = tiles;
    ShapeChild outer = place_child(
        (ShapeDef){.kind = SHAPE_COMPOUND, .count = 2, .children = children}, random, scale / 2);
    figure->shape = make_shape((ShapeDef){.kind = SHAPE_COMPOUND, .count = 1, .children = &outer});
    for (int i = 0; i < 2; i++) {
        for (uint32_t j = 0; j < parts[i].count; j++) {
            Hull hull = parts[i].hulls[j];
            for (uint32_t k = 0; k < hull.count; k++)
                hull.points[k] = pose_apply(
                    pose_of(outer.offset, outer.angle),
                    pose_apply(pose_of(children[i].offset, children[i].angle), hull.points[k]));
            figure->hulls[figure->count++] = hull;
        }
        shape_release(parts[i].shape);
    }
}

void figure_random_concave(Figure *figure, Random *random, double scale) {
    uint32_t pick = random_below(random, 4);
    if (pick < 2)
        random_star(figure, random, scale, SHAPE_POLYGON + pick);
    else if (pick == 2)
        random_tiles(figure, random, scale);
    else
        random_compound(figure, random, scale);
}

void figure_random(Figure *figure, Random *random, double scale) {
    if (random_below(random, 2))
        figure_random_convex(figure, random, scale);
    else
        figure_random_concave(figure, random, scale);
}

static double distance_to_edge(Vec2 point, Vec2 from, Vec2 to) {
    Vec2 edge = vec_sub(to, from);
    double along =
        vec_is_zero(edge) ? 0 : vec_dot(vec_sub(point, from), edge) / vec_dot(edge, edge);
    return vec_length(vec_sub(point, vec_lerp(from, to, real_clamp(along, 0, 1))));
}

static double gap_along(const Hull *a, const Hull *b, Vec2 axis) {
    Vec2 span_a = {INFINITY, -INFINITY};
    Vec2 span_b = span_a;
    for (uint32_t i = 0; i < a->count; i++)
        span_a = (Vec2){real_min(span_a.x, vec_dot(a->points[i], axis)),
                        real_max(span_a.y, vec_dot(a->points[i], axis))};
    for (uint32_t i = 0; i < b->count; i++)
        span_b = (Vec2){real_min(span_b.x, vec_dot(b->points[i], axis)),
                        real_max(span_b.y, vec_dot(b->points[i], axis))};
    return real_max(span_a.x - span_b.y, span_b.x - span_a.y);
}

// Every edge as a separating axis, and every corner against every edge.
static double hulls_gap(const Hull *a, const Hull *b) {
    double widest = -INFINITY;
    double nearest = INFINITY;
    for (int side = 0; side < 2; side++) {
        const Hull *own = side ? a : b;
        const Hull *other = side ? b : a;
        for (uint32_t i = 0; i < own->count; i++) {
            Vec2 from = own->points[i];
            Vec2 to = own->points[(i + 1) % own->count];
            Vec2 axis = own->count > 1 ? vec_unit(vec_perp(vec_sub(to, from))) : (Vec2){1, 0};
            widest = real_max(widest, gap_along(a, b, axis));
            for (uint32_t j = 0; j < other->count; j++)
                nearest = real_min(nearest, distance_to_edge(other->points[j], from, to));
        }
    }
    return (widest < 0 ? widest : nearest) - a->radius - b->radius;
}

static Hull hull_placed(const Hull *hull, Pose pose) {
    Hull placed = *hull;
    for (uint32_t i = 0; i < hull->count; i++)
        placed.points[i] = pose_apply(pose, hull->points[i]);
    return placed;
}

double figures_gap(const Figure *a, Pose pose_a, const Figure *b, Pose pose_b) {
    double gap = INFINITY;
    for (uint32_t i = 0; i < a->count; i++) {
        Hull hull = hull_placed(&a->hulls[i], pose_relative(pose_b, pose_a));
        for (uint32_t j = 0; j < b->count; j++)
            gap = real_min(gap, hulls_gap(&hull, &b->hulls[j]));
    }
    return gap;
}

double figure_gap_to_point(const Figure *figure, Pose pose, Vec2 point) {
    static const Figure dot = {.hulls = {{.count = 1}}, .count = 1};
    return figures_gap(&dot, (Pose){point, ROT_NONE}, figure, pose);
}
