#include "base/array.h"
#include "geometry/casts/ray_cast.h"
#include "geometry/figures.h"
#include "support/check.h"

// Deeper than the touch tolerance of any figure at scale 1.
#define DEEP 1e-4

static const Path still = {0};

static Path random_path(Random *random, double most_turn) {
    Path path = {.pivot = random_point(random, 3)};
    path.start = random_point(random, 30);
    path.shift = vec_add_scaled(random_point(random, 20), path.start, -1.5);
    path.angle = random_between(random, -3, 3);
    path.turn = random_below(random, 3) ? random_between(random, -most_turn, most_turn) : 0;
    return path;
}

static void check_sweeps(int count, int substeps, double most_turn, bool convex) {
    Random random = {.seed = 5};
    int later_hits = 0;
    for (int i = 0; i < count; i++) {
        Figure a;
        Figure b;
        figure_random_convex(&a, &random, i % 2 ? 1 : 0.2);
        (convex ? figure_random_convex : figure_random_concave)(&b, &random, 1);
        if (i % 4 > 1)
            SWAP(a, b);
        Path path_a = random_path(&random, most_turn);
        Path path_b = random_path(&random, most_turn);
        Hit hit = {.fraction = 1};
        bool hits = shapes_sweep(a.shape, &path_a, b.shape, &path_b, &hit);
        for (int step = 0; step < substeps && hit.fraction > 0; step++) {
            double at = hit.fraction * step / substeps;
            assert_true(figures_gap(&a, path_pose(&path_a, at), &b, path_pose(&path_b, at)) >
                        -DEEP);
        }
        if (hits && hit.fraction > 0) {
            Pose pose_a = path_pose(&path_a, hit.fraction);
            Pose pose_b = path_pose(&path_b, hit.fraction);
            assert_near(figures_gap(&a, pose_a, &b, pose_b), 0, DEEP);
            assert_near(figure_gap_to_point(&a, pose_a, hit.point), 0, DEEP);
            assert_near(figure_gap_to_point(&b, pose_b, hit.point), 0, DEEP);
            assert_near(figures_gap(&a, pose_moved(pose_a, hit.normal, 1e-3), &b, pose_b), 1e-3,
                        DEEP);
            later_hits++;
        } else if (hits) {
            assert_true(figures_gap(&a, path_pose(&path_a, 0), &b, path_pose(&path_b, 0)) < 0);
        }
        shape_release(a.shape);
        shape_release(b.shape);
    }
    assert_true(later_hits > count / 4);
}

TEST(convex_sweeps_agree_with_fine_steps) {
    check_sweeps(2000, 200, 3, true);
}

TEST(sweeps_of_many_turns_agree_with_fine_steps) {
    check_sweeps(300, 3000, 200, true);
}

TEST(concave_sweeps_agree_with_fine_steps) {
    check_sweeps(600, 100, 4, false);
}

TEST(no_shot_misses_a_thin_wall) {
    Random random = {.seed = 6};
    Shape *walls[] = {make_rect(0, -5e5, 1e-4, 1e6), make_segment((Vec2){0, -5e5}, (Vec2){0, 5e5}),
                      make_shape(POINTS_DEF(SHAPE_CHAIN, {0, -5e5}, {0.1, 0}, {0, 5e5}))};
    for (int i = 0; i < 10000; i++) {
        Figure shot;
        figure_random(&shot, &random, 0.01);
        Path path = {.start = {-random_between(&random, 1, 9e6), 0}, .shift = {1e7, 0}};
        path.shift.y = random_between(&random, -1e5, 1e5);
        path.turn = i % 2 ? random_between(&random, -1e3, 1e3) : 0;
        Hit hit;
        assert_true(shapes_sweep(shot.shape, &path, walls[i % 3], &still, &hit));
        assert_near(hit.point.x, 0.05, 0.0501);
        assert_vec_near(hit.normal, -1, 0, 0.01);
        shape_release(shot.shape);
    }
    for (size_t i = 0; i < COUNT_OF(walls); i++)
        shape_release(walls[i]);
}

TEST(a_whirling_blade_hits_as_soon_as_it_can_reach) {
    Shape *blade = make_rect(-1, -0.01, 2, 0.02);
    Shape *ball = make_circle(0.1);
    Hit hit;
    Path path = {.start = {-11.1, 0}, .shift = {20, 0}, .turn = 1e7};
    assert_true(shapes_sweep(blade, &path, ball, &still, &hit));
    assert_near(hit.fraction, 0.5, 1e-5);
    path.start.y = 1.11;
    assert_false(shapes_sweep(blade, &path, ball, &still, &hit));
    shape_release(blade);
    shape_release(ball);
}

// Its top is flat up to x = 64, but made of several parts; then comes a wall.
static Shape *make_floor(void) {
    return make_tiles("....#"
                      "#####"
                      "#.#.#",
                      5, 16);
}

static Shape *make_paving(void) {
    ShapeChild slabs[4];
    for (int i = 0; i < 4; i++)
        slabs[i] = (ShapeChild){
            {.kind = SHAPE_BOX, .size = {16, 16}}, {8 + 16 * i, 24}, .angle = i * PI / 2};
    return make_shape((ShapeDef){.kind = SHAPE_COMPOUND, .count = 4, .children = slabs});
}

TEST(sliding_along_a_floor_meets_only_the_wall) {
    Shape *floor = make_floor();
    Shape *paving = make_paving();
    Shape *sliders[] = {make_rect(-2, -2, 4, 4), make_circle(2),
                        make_segment((Vec2){-2, 2}, (Vec2){2, 2})};
    for (size_t i = 0; i < COUNT_OF(sliders); i++) {
        Path path = path_straight((Vec2){2, 14}, 0, (Vec2){100, 0});
        Hit hit;
        assert_false(shapes_sweep(sliders[i], &path, paving, &still, &hit));
        assert_true(shapes_sweep(sliders[i], &path, floor, &still, &hit));
        assert_near(hit.fraction, 0.6, 1e-12);
        assert_vec_near(hit.normal, -1, 0, 1e-12);
        path.shift = (Vec2){10, -1};
        assert_false(shapes_sweep(sliders[i], &path, floor, &still, &hit));
        shape_release(sliders[i]);
    }
    shape_release(floor);
    shape_release(paving);
}

TEST(what_lands_on_a_seam_meets_the_flat_top) {
    Shape *paving = make_paving();
    Shape *fallers[] = {make_rect(-4, -4, 4, 4), make_segment((Vec2){0, -4}, (Vec2){0, 0}),
                        make_shape(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {-1, -4}, {1, -4}))};
    for (int slant = -2; slant <= 2; slant++) {
        Path path = path_straight((Vec2){32 - 5 * slant, 6}, 0, (Vec2){10 * slant, 20});
        Ray ray = ray_of(path.start, path.shift);
        for (size_t i = 0; i <= COUNT_OF(fallers); i++) {
            Hit hit;
            assert_true(i < COUNT_OF(fallers)
                            ? shapes_sweep(fallers[i], &path, paving, &still, &hit)
                            : shape_ray(paving, POSE_ORIGIN, &ray, &hit));
            assert_near(hit.fraction, 0.5, 1e-6);
            assert_vec_near(hit.normal, 0, -1, 1e-9);
        }
    }
    for (size_t i = 0; i < COUNT_OF(fallers); i++)
        shape_release(fallers[i]);
    shape_release(paving);
}

TEST(rays_and_points_agree_with_brute_force) {
    Random random = {.seed = 7};
    int hits = 0;
    for (int i = 0; i < 3000; i++) {
        Figure figure;
        figure_random(&figure, &random, 1);
        Pose pose = random_pose(&random, 3);
        Vec2 from = random_point(&random, 20);
        Vec2 shift = vec_sub(random_point(&random, 12), from);
        double gap = figure_gap_to_point(&figure, pose, from);
        assert_true(shape_contains(figure.shape, pose, from) == (gap < 0) || fabs(gap) < DEEP);
        Ray ray = ray_of(from, shift);
        Hit hit = {.fraction = 1};
        if (shape_ray(figure.shape, pose, &ray, &hit) && gap > 0) {
            assert_near(figure_gap_to_point(&figure, pose, hit.point), 0, 1e-9);
            assert_near(
                figure_gap_to_point(&figure, pose, vec_add_scaled(hit.point, hit.normal, 1e-6)),
                1e-6, 1e-9);
            assert_true(vec_dot(hit.normal, shift) < 0);
            hits++;
        }
        Figure way = {.hulls = {{{from, vec_add_scaled(from, shift, hit.fraction)}, 2, 0}},
                      .count = 1};
        assert_true(gap < 0 ? hit.fraction == 0
                            : figures_gap(&way, POSE_ORIGIN, &figure, pose) > -DEEP);
        shape_release(figure.shape);
    }
    assert_true(hits > 1000);
}

// -1 for a miss.
static double ray_fraction(const Shape *shape, Vec2 from, Vec2 to) {
    Ray ray = ray_of(from, vec_sub(to, from));
    Hit hit;
    return shape_ray(shape, POSE_ORIGIN, &ray, &hit) ? hit.fraction : -1;
}

TEST(a_ray_that_only_touches_misses) {
    Shape *shapes[] = {make_paving(), make_rect(0, 16, 64, 16)};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        assert_near(ray_fraction(shapes[i], (Vec2){-5, 16}, (Vec2){70, 16}), -1, 0);
        assert_near(ray_fraction(shapes[i], (Vec2){16, 0}, (Vec2){16, 16}), -1, 0);
        assert_near(ray_fraction(shapes[i], (Vec2){16, 16}, (Vec2){16, 0}), -1, 0);
        assert_near(ray_fraction(shapes[i], (Vec2){-4, 20}, (Vec2){4, 12}), -1, 0);
        assert_near(ray_fraction(shapes[i], (Vec2){16, 16}, (Vec2){16, 20}), 0, 1e-12);
        assert_false(shape_contains(shapes[i], POSE_ORIGIN, (Vec2){16, 16}));
        assert_true(shape_contains(shapes[i], POSE_ORIGIN, (Vec2){16, 20}));
        shape_release(shapes[i]);
    }
}

TEST(no_ray_leaks_through_a_joint) {
    ShapeDef def = POINTS_DEF(SHAPE_CHAIN, {0, -4}, {4, 0}, {8, 0}, {8, 4}, {-4, 4}, {-4, 0});
    def.loop = true;
    Shape *pen = make_shape(def);
    assert_near(ray_fraction(pen, (Vec2){0, 0}, (Vec2){0, -8}), 0.5, 1e-12);
    assert_near(ray_fraction(pen, (Vec2){0, 0}, (Vec2){-8, 8}), 0.5, 1e-12);
    assert_near(ray_fraction(pen, (Vec2){0, 0}, (Vec2){16, 0}), 0.5, 1e-12);
    assert_near(ray_fraction(pen, (Vec2){-9, -4}, (Vec2){9, -4}), -1, 0);
    shape_release(pen);
    Shape *checks = make_tiles(".##.", 2, 1);
    assert_near(ray_fraction(checks, (Vec2){0, 0}, (Vec2){2, 2}), 0.5, 1e-12);
    shape_release(checks);
}

TEST(a_point_on_the_grid_is_inside_only_among_four_solid_tiles) {
    Random random = {.seed = 8};
    char tiles[20 * 20 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof tiles; i++)
        tiles[i] = random_below(&random, 5) ? '#' : '.';
    Shape *map = make_tiles(tiles, 20, 0.1);
    Pose pose = pose_of((Vec2){3, 4}, 0.7);
    for (int row = 1; row < 20; row++) {
        for (int column = 1; column < 20; column++) {
            const char *tile = &tiles[row * 20 + column];
            bool below = tile[0] == '#' && tile[-1] == '#';
            bool above = tile[-20] == '#' && tile[-21] == '#';
            Vec2 corner = {0.1 * column, 0.1 * row};
            assert_int_equal(shape_contains(map, pose, pose_apply(pose, corner)), above && below);
            corner.y += 0.05;
            assert_int_equal(shape_contains(map, pose, pose_apply(pose, corner)), below);
        }
    }
    shape_release(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convex_sweeps_agree_with_fine_steps),
        cmocka_unit_test(sweeps_of_many_turns_agree_with_fine_steps),
        cmocka_unit_test(concave_sweeps_agree_with_fine_steps),
        cmocka_unit_test(no_shot_misses_a_thin_wall),
        cmocka_unit_test(a_whirling_blade_hits_as_soon_as_it_can_reach),
        cmocka_unit_test(sliding_along_a_floor_meets_only_the_wall),
        cmocka_unit_test(what_lands_on_a_seam_meets_the_flat_top),
        cmocka_unit_test(rays_and_points_agree_with_brute_force),
        cmocka_unit_test(a_ray_that_only_touches_misses),
        cmocka_unit_test(no_ray_leaks_through_a_joint),
        cmocka_unit_test(a_point_on_the_grid_is_inside_only_among_four_solid_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
