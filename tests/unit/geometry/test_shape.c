#include "base/array.h"
#include "base/limits.h"
#include "geometry/casts/ray_cast.h"
#include "geometry/figures.h"
#include "geometry/shapes/part.h"
#include "geometry/shapes/polygon/outline.h"
#include "support/check.h"

static Vec2 points[LIMIT_SHAPE_POINTS + 1];
static char tiles[LIMIT_SHAPE_TILES + 1];

static ShapeDef polygon_def(uint32_t count) {
    return (ShapeDef){.kind = SHAPE_POLYGON, .count = count, .points = points};
}

static ShapeDef tiles_def(uint32_t rows, uint32_t columns) {
    return (ShapeDef){SHAPE_TILES, .count = rows, .columns = columns, .tiles = tiles, {0.5, 0.25}};
}

static ShapeDef compound_def(const ShapeChild *children, uint32_t count) {
    return (ShapeDef){.kind = SHAPE_COMPOUND, .count = count, .children = children};
}

static void assert_refused(ShapeDef def, ErrorCode code, const char *start) {
    Heap heap = {0};
    Error error;
    assert_null(shape_create(&heap, &def, &error));
    if (strncmp(error.message, start, strlen(start)) != 0)
        fail_msg("\"%s\" does not start with \"%s\"", error.message, start);
    assert_int_equal(error.code, code);
    assert_int_equal(heap.used_bytes, 0);
}

TEST(bad_outlines_are_refused_by_name) {
    assert_refused(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {6, 4}, {6, 0}, {0, 2}), ERROR_INVALID,
                   "polygon: edges 0 and 2 cross");
    assert_refused(
        POINTS_DEF(SHAPE_POLYGON, {0, 0}, {0, 0}, {1, 1}, {4, 4}, {4, 0}, {0, 4}, {0, 0}),
        ERROR_INVALID, "polygon: edges 2 and 4 cross");
    assert_refused(POINTS_DEF(SHAPE_POLYGON, {0, 9}, {5, -8}, {-9, 3}, {9, 3}, {-5, -8}),
                   ERROR_INVALID, "polygon: edges 0 and 2 cross");
    assert_refused(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {0.1, 0.3}, {0.3, 0.9}), ERROR_INVALID,
                   "polygon: has no area");
    assert_refused(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {1, 1}), ERROR_INVALID, "polygon: needs");
    assert_refused(POINTS_DEF(SHAPE_SEGMENT, {1, 1}, {1, 1}), ERROR_INVALID, "segment: has no");
    assert_refused(POINTS_DEF(SHAPE_CHAIN, {0, 0}, {NAN, 1}), ERROR_INVALID, "chain[1]: ");
    ShapeChild children[] = {{.def = {SHAPE_CIRCLE, .radius = 1}},
                             {.def = POINTS_DEF(SHAPE_POLYGON, {0, 0}, {6, 4}, {6, 0}, {0, 2})}};
    assert_refused(compound_def(children, 2), ERROR_INVALID, "compound[1].polygon: edges 0 and 2");
}

TEST(sizes_are_held_to_their_range) {
    shape_release(make_circle(LIMIT_EXTENT_MIN / 2));
    shape_release(make_rect(7, 7, LIMIT_EXTENT_MIN, LIMIT_EXTENT_MAX));
    assert_refused((ShapeDef){SHAPE_CIRCLE, .radius = -1}, ERROR_INVALID, "circle: ");
    assert_refused((ShapeDef){SHAPE_CIRCLE, .radius = 6e5}, ERROR_INVALID, "circle: ");
    assert_refused((ShapeDef){SHAPE_BOX, .size = {1, 0}}, ERROR_INVALID, "box: ");
    assert_refused(POINTS_DEF(SHAPE_CAPSULE, {0, 0}, {1, 1}), ERROR_INVALID, "radius: ");
    assert_refused(POINTS_DEF(SHAPE_SEGMENT, {0, 0}, {9e-5, 0}), ERROR_INVALID, "segment: its");
    ShapeChild apart[] = {{.def = {SHAPE_CIRCLE, .radius = 1}},
                          {.def = {SHAPE_CIRCLE, .radius = 1}, .offset = {1e6, 0}}};
    assert_refused(compound_def(apart, 2), ERROR_INVALID, "compound: its extent");
}

static uint32_t draw_comb(uint32_t count) {
    for (uint32_t i = 0; i < count - 2; i++)
        points[i] = (Vec2){i, i % 2 ? 500 : 1};
    points[count - 2] = (Vec2){count, 0};
    points[count - 1] = (Vec2){0, 0};
    return count;
}

static uint32_t draw_spiral(uint32_t count) {
    for (uint32_t i = 0; i < count / 2; i++) {
        double angle = i * 0.2;
        points[i] = rot_apply(rot_of(angle), (Vec2){10 + angle, 0});
        points[count - 1 - i] = rot_apply(rot_of(angle), (Vec2){7 + angle, 0});
    }
    return count;
}

// A skyline on a grid: full of straight runs, repeated points and corners in line with each other.
static uint32_t draw_skyline(uint32_t count, Random *random) {
    for (uint32_t i = 0; i + 2 < count; i += 2) {
        double height = 0.1 * (1 + random_below(random, 4));
        points[i] = (Vec2){0.05 * i, height};
        points[i + 1] = (Vec2){0.05 * (i + 2), height};
    }
    points[count - 2] = (Vec2){0.05 * (count - 2), 0};
    points[count - 1] = (Vec2){0, 0};
    Rot rot = random_pose(random, 1).rot;
    for (uint32_t i = 0; i < count; i++)
        points[i] = rot_apply(rot, points[i]);
    return count;
}

TEST(counts_are_limited_over_the_whole_shape) {
    assert_refused(polygon_def(draw_comb(LIMIT_SHAPE_POINTS + 1)), ERROR_LIMIT, "polygon: ");
    static ShapeChild children[LIMIT_SHAPE_PARTS + 1];
    children[0] = children[1] = (ShapeChild){.def = polygon_def(draw_comb(2050))};
    assert_refused(compound_def(children, 2), ERROR_LIMIT, "compound[1].polygon: ");
    children[0] = children[1] = (ShapeChild){.def = tiles_def(1024, 513)};
    assert_refused(compound_def(children, 2), ERROR_LIMIT, "compound[1].tiles: ");
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = (ShapeChild){.def = {SHAPE_CIRCLE, .radius = 1}};
    shape_release(make_shape(compound_def(children, LIMIT_SHAPE_PARTS)));
    assert_refused(compound_def(children, LIMIT_SHAPE_PARTS + 1), ERROR_LIMIT, "compound: ");
    for (int i = 1; i <= LIMIT_SHAPE_DEPTH + 1; i++)
        children[i].def = compound_def(&children[i - 1], 1);
    shape_release(make_shape(children[LIMIT_SHAPE_DEPTH].def));
    assert_refused(children[LIMIT_SHAPE_DEPTH + 1].def, ERROR_LIMIT, "compound[0].");
}

TEST(an_untidy_outline_is_cleaned_and_a_tidy_one_shared) {
    size_t before = figure_heap()->allocations;
    Shape *tidy = make_shape(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {4, 0}, {4, 2}, {0, 2}));
    assert_int_equal(figure_heap()->allocations - before, 1);
    assert_ptr_equal(tidy->convex.points, tidy->def.points);
    Shape *untidy = make_shape(
        POINTS_DEF(SHAPE_POLYGON, {2, 0}, {0, 0}, {0, 2}, {0, 2}, {4, 2}, {4, 1}, {4, 0}, {2, 0}));
    assert_int_equal(untidy->convex.count, 4);
    assert_int_equal(untidy->def.count, 8);
    assert_near(untidy->area, 8, 0);
    assert_near(untidy->thickness, 2, 0);
    assert_true(tidy->hash != untidy->hash);
    shape_release(tidy);
    shape_release(untidy);
}

// Against the mean over a fine grid of points, none of them counted twice.
TEST(mass_agrees_with_sampling) {
    Random random = {.seed = 9};
    for (int i = 0; i < 40; i++) {
        Figure figure;
        figure_random(&figure, &random, 1);
        const Shape *shape = figure.shape;
        Vec2 cell = vec_scale(vec_sub(shape->bounds.max, shape->bounds.min), 1.0 / 100);
        Mass sampled = {0};
        for (int at = 0; at < 100 * 100 && shape->area > 0; at++) {
            int row = at / 100;
            Vec2 point =
                vec_add(shape->bounds.min, (Vec2){cell.x * (at % 100 + 0.5), cell.y * (row + 0.5)});
            if (figure_gap_to_point(&figure, POSE_ORIGIN, point) >= 0)
                continue;
            assert_true(vec_length(point) <= shape->reach);
            Vec2 arm = vec_sub(point, shape->centre);
            sampled.area += cell.x * cell.y;
            sampled.centre = vec_add_scaled(sampled.centre, arm, cell.x * cell.y / shape->area);
            sampled.moment += vec_dot(arm, arm) * cell.x * cell.y;
        }
        if (shape->def.kind != SHAPE_COMPOUND) {
            assert_near(sampled.area, shape->area, 0.02 * shape->area);
            assert_vec_near(sampled.centre, 0, 0, 0.1);
            assert_near(sampled.moment, shape->gyration * shape->area, 0.03 * sampled.moment);
        }
        shape_release(figure.shape);
    }
}

typedef struct Census {
    const Shape *shape;
    uint32_t parts;
    double area;
} Census;

static double ring_area(const Vec2 *ring, uint32_t count) {
    double twice = 0;
    for (uint32_t i = 0; i < count; i++)
        twice += vec_cross(vec_sub(ring[i], ring[0]), vec_sub(ring[(i + 1) % count], ring[0]));
    return twice / 2;
}

static bool count_part(void *context, uint32_t number, const Part *part) {
    Census *census = context;
    PartStore store;
    assert_true(outline_is_convex(part->points, part->count));
    assert_memory_equal(shape_part(census->shape, number, &store)->points, part->points,
                        part->count * sizeof(Vec2));
    census->parts++;
    census->area += ring_area(part->points, part->count);
    return true;
}

static Census census_of(const Shape *shape) {
    Census census = {.shape = shape};
    shape_visit_parts(shape, shape->bounds, count_part, &census);
    return census;
}

static uint32_t check_decomposition(uint32_t count) {
    Shape *shape = make_shape(polygon_def(count));
    Census census = census_of(shape);
    double area = fabs(ring_area(points, count));
    assert_near(census.area, area, 1e-9 * area);
    assert_near(shape->area, area, 1e-9 * area);
    shape_release(shape);
    return census.parts;
}

TEST(a_decomposition_keeps_its_area_in_few_convex_parts) {
    assert_true(check_decomposition(draw_comb(LIMIT_SHAPE_POINTS)) < 3000);
    assert_true(check_decomposition(draw_spiral(LIMIT_SHAPE_POINTS)) < 2500);
    Random random = {.seed = 10};
    for (uint32_t i = 0; i < 500; i++)
        check_decomposition(draw_skyline(6 + 2 * (i % 60), &random));
}

typedef struct Visits {
    uint8_t counts[30 * 30];
} Visits;

static bool count_tiles(void *context, uint32_t number, const Part *part) {
    (void)number;
    Visits *visits = context;
    Box box = points_bounds(part->points, part->count);
    for (int row = (int)(box.min.y * 4); row < box.max.y * 4; row++)
        for (int column = (int)(box.min.x * 2); column < box.max.x * 2; column++)
            visits->counts[row * 30 + column]++;
    return true;
}

TEST(a_cast_visits_each_tile_on_its_way_once) {
    Random random = {.seed = 11};
    for (size_t i = 0; i < 30 * 30; i++)
        tiles[i] =
            i >= 30 && random_below(&random, 8) ? tiles[i - 30] : "# "[random_below(&random, 2)];
    Shape *map = make_shape(tiles_def(30, 30));
    for (int i = 0; i < 2000; i++) {
        Box box = box_around(vec_add(random_point(&random, 9), (Vec2){7, 4}), (Vec2){0.3, 0.2});
        Vec2 shift = random_point(&random, i % 3 * 10);
        Visits visits = {{0}};
        shape_cast_parts(map, &(BoxCast){box, shift, .fraction = &(double){1}}, count_tiles,
                         &visits);
        for (int at = 0; at < 30 * 30; at++) {
            int row = at / 30;
            Box tile =
                box_around((Vec2){at % 30 * 0.5 + 0.25, row * 0.25 + 0.125}, (Vec2){0.25, 0.125});
            assert_true(visits.counts[at] <= (tiles[at] == '#'));
            for (int step = 0; tiles[at] == '#' && !visits.counts[at] && step <= 20; step++)
                assert_false(
                    box_meets(tile, box_placed(box, pose_moved(POSE_ORIGIN, shift, step / 20.0))));
        }
    }
    shape_release(map);
}

TEST(the_largest_checkerboard_is_small_and_an_empty_map_is_nothing) {
    for (size_t i = 0; i < LIMIT_SHAPE_TILES; i++)
        tiles[i] = (i + i / 1024) % 2 ? '#' : '.';
    size_t before = figure_heap()->used_bytes;
    Shape *board = make_shape(tiles_def(1024, 1024));
    assert_true(figure_heap()->used_bytes - before < 16 << 20);
    assert_near(board->area, LIMIT_SHAPE_TILES / 16.0, 0);
    shape_release(board);
    Shape *empty = make_tiles(". . ", 2, 1);
    assert_int_equal(census_of(empty).parts, 0);
    assert_false(shape_contains(empty, POSE_ORIGIN, (Vec2){0.5, 0.5}));
    shape_release(empty);
}

TEST(any_allocation_may_fail) {
    memset(tiles, '#', 6);
    ShapeChild children[] = {{.def = polygon_def(draw_comb(200))},
                             {.def = tiles_def(2, 3)},
                             {.def = POINTS_DEF(SHAPE_CHAIN, {0, 0}, {1, 1}, {2, 0})}};
    ShapeChild pinched = {POINTS_DEF(SHAPE_POLYGON, {0, 0}, {4, 0}, {4, 4}, {2, 0}, {0, 4}),
                          .material.density = {2, true}};
    const ShapeDef defs[] = {compound_def(children, 3),
                             compound_def(&pinched, 1),
                             pinched.def,
                             {SHAPE_CIRCLE, .radius = 1}};
    for (size_t i = 0; i < COUNT_OF(defs); i++) {
        Shape *shape = NULL;
        for (size_t failing = 1; !shape; failing++) {
            Heap heap = {.failing_allocation = failing};
            Error error;
            shape = shape_create(&heap, &defs[i], &error);
            assert_true(shape ? heap.allocations < failing : error.code == ERROR_LIMIT);
            shape_release(shape);
            assert_int_equal(heap.used_bytes, 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_outlines_are_refused_by_name),
        cmocka_unit_test(sizes_are_held_to_their_range),
        cmocka_unit_test(counts_are_limited_over_the_whole_shape),
        cmocka_unit_test(an_untidy_outline_is_cleaned_and_a_tidy_one_shared),
        cmocka_unit_test(mass_agrees_with_sampling),
        cmocka_unit_test(a_decomposition_keeps_its_area_in_few_convex_parts),
        cmocka_unit_test(a_cast_visits_each_tile_on_its_way_once),
        cmocka_unit_test(the_largest_checkerboard_is_small_and_an_empty_map_is_nothing),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
