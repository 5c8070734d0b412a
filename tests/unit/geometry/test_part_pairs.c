// Large parts among small ones: no pair is missed, and few are tested needlessly.
#include "geometry/casts/ray_cast.h"
#include "geometry/figures.h"
#include "geometry/overlap/convex.h"
#include "support/check.h"

enum {
    SIDE = 80,
    MOST_PARTS = SIDE * SIDE,
    DOTS = 800,
    MAP_SIDE = 256,
};

// About as wide as a random figure, in parts a hundredth of that.
static Shape *make_gravel(Random *random, bool of_tiles) {
    static char tiles[MOST_PARTS];
    static ShapeChild children[DOTS];
    for (size_t i = 0; i < MOST_PARTS; i++)
        tiles[i] = i >= SIDE && random_below(random, 3) ? tiles[i - SIDE]
                                                        : "#..."[random_below(random, 4)];
    for (size_t i = 0; i < DOTS; i++)
        children[i] =
            (ShapeChild){{SHAPE_CIRCLE, .radius = 0.1}, random_point(random, 10), .angle = 0};
    if (of_tiles)
        children[0] =
            (ShapeChild){{SHAPE_TILES, .count = SIDE, .columns = SIDE, .tiles = tiles, {0.25, 0.2}},
                         {-6, -12},
                         .angle = 0.5};
    return make_shape(
        (ShapeDef){SHAPE_COMPOUND, .count = of_tiles ? 1 : DOTS, .children = children});
}

static bool count_visit(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                        const Part *b) {
    (void)number_a, (void)a, (void)b;
    ((uint8_t *)context)[number_b]++;
    return true;
}

TEST(a_large_part_meets_each_small_one_near_it_once) {
    Random random = {.seed = 1};
    int near = 0;
    int visited = 0;
    for (int i = 0; i < 100; i++) {
        Shape *gravel = make_gravel(&random, i % 2);
        Figure figure;
        figure_random_convex(&figure, &random, 1);
        Pose pose = random_pose(&random, 6);
        Pose gravel_pose = random_pose(&random, 3);
        double margin = i % 3 * 0.1;
        uint8_t visits[MOST_PARTS] = {0};
        assert_true(shape_visit_part_pairs(figure.shape, pose, gravel, gravel_pose, margin,
                                           count_visit, visits));
        for (uint32_t number = 0; number < MOST_PARTS; number++) {
            PartStore store;
            const Part *part = shape_part(gravel, number, &store);
            bool is_near =
                part &&
                convex_gap(&figure.shape->convex, pose, part, gravel_pose).distance < margin;
            assert_in_range(visits[number], is_near, 1);
            near += is_near;
            visited += visits[number];
        }
        shape_release(figure.shape);
        shape_release(gravel);
    }
    assert_true(near > 2000 && visited < 2 * near);
}

// INFINITY for none.
static double first_hit_of_any_part(const Part *mover, const Path *path, const Shape *shape,
                                    const Path *shape_path) {
    double first = INFINITY;
    for (uint32_t number = 0; number < MOST_PARTS; number++) {
        PartStore store;
        const Part *part = shape_part(shape, number, &store);
        Hit hit;
        if (part && convex_sweep(mover, path, part, shape_path, 0, &hit))
            first = real_min(first, hit.fraction);
    }
    return first;
}

TEST(a_sweep_in_stages_finds_the_first_hit_of_any_part) {
    Random random = {.seed = 2};
    int later_hits = 0;
    for (int i = 0; i < 120; i++) {
        Shape *gravel = make_gravel(&random, i % 2);
        Figure figure;
        figure_random_convex(&figure, &random, 1);
        Path path = {random_point(&random, 3), random_point(&random, 35), .angle = i,
                     .turn = i % 3 ? random_between(&random, -9, 9) : 0};
        path.shift = vec_add_scaled(random_point(&random, 20), path.start, -1.5);
        Path gravel_path = {.angle = -i, .turn = i % 5 < 2 ? random_between(&random, -2, 2) : 0};
        double first = first_hit_of_any_part(&figure.shape->convex, &path, gravel, &gravel_path);
        Hit hit;
        assert_int_equal(shapes_sweep(figure.shape, &path, gravel, &gravel_path, &hit), first <= 1);
        if (first <= 1)
            assert_near(hit.fraction, first, 1e-6);
        later_hits += first > 0 && first <= 1;
        shape_release(figure.shape);
        shape_release(gravel);
    }
    assert_true(later_hits > 40);
}

// Every other tile of every other row, in the half that is far from the origin.
static Shape *make_dots(void) {
    static char tiles[MAP_SIDE * MAP_SIDE + 1];
    for (size_t i = 0; i + 1 < sizeof tiles; i++)
        tiles[i] = i % 2 == 0 && i / MAP_SIDE % 2 == 0 && i % MAP_SIDE + i / MAP_SIDE >= MAP_SIDE
                       ? '#'
                       : '.';
    return make_tiles(tiles, MAP_SIDE, 1);
}

static int64_t work_of_sweep(const Shape *a, Path path, const Shape *b, bool hits) {
    int64_t work_left = SEARCH_WORK;
    Hit hit;
    assert_int_equal(shapes_sweep_within(a, &path, b, &(Path){0}, (Vec2){0, 0}, &work_left, &hit),
                     hits);
    return SEARCH_WORK - work_left;
}

TEST(a_long_rod_costs_its_length_and_not_the_area_of_its_box) {
    Shape *map = make_dots();
    Shape *rod = make_rect(-MAP_SIDE, -0.1, 2 * MAP_SIDE, 0.2);
    Path aslant = path_straight((Vec2){MAP_SIDE - 9, 0}, -PI / 4, (Vec2){1, 1});
    assert_in_range(work_of_sweep(rod, aslant, map, false), 1, 10 * MAP_SIDE);
    Path whirling = {.start = {MAP_SIDE / 2.0, MAP_SIDE + 5}, .turn = 1e6};
    assert_in_range(work_of_sweep(rod, whirling, map, true), 1, 1000 * MAP_SIDE);
    shape_release(rod);
    shape_release(map);
}

TEST(a_search_ends_soon_after_its_work_does) {
    Shape *map = make_dots();
    int64_t work_left = 1000;
    Hit hit;
    Path between_rows = path_straight((Vec2){-MAP_SIDE, 1}, 0, (Vec2){2 * MAP_SIDE, 0});
    assert_false(
        shapes_sweep_within(map, &between_rows, map, &(Path){0}, (Vec2){0, 0}, &work_left, &hit));
    assert_true(work_left <= 0 && work_left > -1000);

    work_left = 100;
    Ray ray = ray_of((Vec2){-1, MAP_SIDE - 1}, (Vec2){2 * MAP_SIDE, 0});
    ray.work_left = &work_left;
    assert_false(shape_ray(map, POSE_ORIGIN, &ray, &hit));
    assert_true(work_left <= 0 && work_left > -100);
    shape_release(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_part_meets_each_small_one_near_it_once),
        cmocka_unit_test(a_sweep_in_stages_finds_the_first_hit_of_any_part),
        cmocka_unit_test(a_long_rod_costs_its_length_and_not_the_area_of_its_box),
        cmocka_unit_test(a_search_ends_soon_after_its_work_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
