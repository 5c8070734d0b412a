#include "base/array.h"
#include "geometry/casts/ray_cast.h"
#include "geometry/figures.h"
#include "geometry/overlap/overlap.h"
#include "support/check.h"

// Deeper than the touch tolerance of any figure at scale 1.
#define DEEP 1e-4

static void assert_no_shorter_move(const Figure *a, Pose pose_a, const Figure *b, Pose pose_b,
                                   double depth, Random *random) {
    for (int i = 0; i < 24 && depth > 0.01; i++) {
        Vec2 direction = vec_unit(random_point(random, 1));
        double distance = (depth - 0.01) * (i % 3 ? 1 : random_between(random, 0, 1));
        assert_true(figures_gap(a, pose_moved(pose_a, direction, distance), b, pose_b) < 0);
    }
}

TEST(an_mtv_frees_and_no_shorter_move_does) {
    Random random = {.seed = 3};
    int exact = 0;
    int approx = 0;
    for (int i = 0; i < 2500; i++) {
        Figure figures[2];
        figure_random(&figures[0], &random, i % 3 ? 1 : 0.3);
        figure_random_concave(&figures[1], &random, 1);
        const Figure *a = &figures[i % 2];
        const Figure *b = &figures[1 - i % 2];
        Pose pose_a = random_pose(&random, 8);
        Pose pose_b = random_pose(&random, 8);
        double gap = figures_gap(a, pose_a, b, pose_b);
        Overlap overlap;
        bool hit = shapes_mtv(a->shape, pose_a, b->shape, pose_b, &overlap);
        assert_true(hit == (gap < 0) || fabs(gap) < DEEP);
        assert_int_equal(hit, shapes_overlap(a->shape, pose_a, b->shape, pose_b));
        if (hit) {
            Pose freed = pose_moved(pose_a, overlap.normal, overlap.depth);
            assert_true(figures_gap(a, freed, b, pose_b) > -DEEP);
            assert_false(shapes_overlap(a->shape, freed, b->shape, pose_b));
            assert_in_range(overlap.point_count, 1, 2);
            if (!overlap.approx) {
                assert_no_shorter_move(a, pose_a, b, pose_b, overlap.depth, &random);
                freed = pose_moved(pose_a, overlap.normal, overlap.depth * 0.99);
                assert_true(figures_gap(a, freed, b, pose_b) < 0);
            }
            exact += !overlap.approx;
            approx += overlap.approx;

            Vec2 direction = vec_unit(random_point(&random, 1));
            assert_true(shapes_mtv_along(a->shape, pose_a, b->shape, pose_b, direction, &overlap));
            assert_near(figures_gap(a, pose_moved(pose_a, direction, overlap.depth), b, pose_b), 0,
                        DEEP);
        }
        shape_release(a->shape);
        shape_release(b->shape);
    }
    assert_true(exact > 1000 && approx < exact / 10);
}

// Releases `a`.
static void assert_mtv(Shape *a, Pose pose, const Shape *b, double x, double y) {
    Overlap overlap = {0};
    shapes_mtv(a, pose, b, POSE_ORIGIN, &overlap);
    assert_false(overlap.approx);
    assert_vec_near(vec_scale(overlap.normal, overlap.depth), x, y, DEEP);
    shape_release(a);
}

TEST(a_notch_is_empty_and_its_corner_pushes_both_ways) {
    Shape *corner =
        make_shape(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {10, 0}, {10, 4}, {4, 4}, {4, 10}, {0, 10}));
    assert_mtv(make_rect(5, 5, 2, 2), POSE_ORIGIN, corner, 0, 0);
    assert_mtv(make_rect(3, 3, 2, 2), POSE_ORIGIN, corner, 1, 1);
    assert_mtv(make_circle(1), pose_at(4.5, 4.25), corner, 0.5, 0.75);
    shape_release(corner);
}

TEST(a_sprite_that_exactly_fits_a_shaft_stays_in_it) {
    Shape *shaft = make_tiles("##.##"
                              "##.#."
                              "##.##"
                              ".#.##"
                              "#####",
                              5, 0.1);
    assert_mtv(make_rect(0, 0, 0.1, 0.1), pose_at(0.2, 0.15), shaft, 0, 0);
    assert_mtv(make_rect(0, 0, 0.1, 0.1), pose_at(0.21, 0.15), shaft, -0.01, 0);
    assert_mtv(make_rect(0, 0, 0.1, 0.1), pose_at(0.19, 0.32), shaft, 0.01, -0.02);
    assert_mtv(make_circle(0.05), pose_at(0.26, 0.36), shaft, -0.01, -0.01);
    assert_mtv(make_segment((Vec2){0, 0}, (Vec2){0.1, 0}), pose_at(0.21, 0.2), shaft, -0.01, 0);
    shape_release(shaft);
}

TEST(a_line_cannot_hide_between_parts) {
    Shape *steps = make_tiles("####."
                              "#####"
                              "#####",
                              5, 16);
    assert_mtv(make_segment((Vec2){0, 0}, (Vec2){8, 0}), pose_at(28, 16), steps, 0, -16);
    assert_mtv(make_segment((Vec2){0, 0}, (Vec2){8, 0}), pose_at(28, 25), steps, 0, 23);
    assert_mtv(make_segment((Vec2){0, 0}, (Vec2){8, 0}), pose_at(62, 16), steps, 2, 0);
    assert_mtv(make_segment((Vec2){0, 0}, (Vec2){8, 0}), pose_at(66, 16), steps, 0, 0);
    shape_release(steps);

    Shape *roof = make_shape(POINTS_DEF(SHAPE_CHAIN, {-10, 5}, {0, 0}, {10, 0}));
    assert_mtv(make_segment((Vec2){0, -3}, (Vec2){0, 1}), POSE_ORIGIN, roof, -0.4, -0.8);
    assert_mtv(make_segment((Vec2){0, -3}, (Vec2){0, 0}), POSE_ORIGIN, roof, 0, 0);
    assert_mtv(make_segment((Vec2){-3, 0}, (Vec2){3, 0}), POSE_ORIGIN, roof, 0, 0);
    shape_release(roof);
}

TEST(a_loop_is_hollow) {
    ShapeDef def = POINTS_DEF(SHAPE_CHAIN, {0, 0}, {10, 0}, {10, 10}, {0, 10});
    def.loop = true;
    Shape *pen = make_shape(def);
    assert_mtv(make_circle(1), pose_at(5, 5), pen, 0, 0);
    assert_mtv(make_circle(1), pose_at(0.5, 5), pen, 0.5, 0);
    assert_false(shape_contains(pen, POSE_ORIGIN, (Vec2){5, 5}));
    shape_release(pen);
}

TEST(large_shapes_deep_in_each_other_get_an_approximate_way_out) {
    static char tiles[200 * 200 + 1];
    Random random = {.seed = 4};
    for (size_t i = 0; i + 1 < sizeof tiles; i++)
        tiles[i] = random_below(&random, 2) ? '#' : '.';
    Shape *noise = make_tiles(tiles, 200, 1);
    Pose pose = pose_of((Vec2){30, -20}, 0.4);
    Overlap overlap;
    assert_true(shapes_mtv(noise, pose, noise, POSE_ORIGIN, &overlap));
    assert_true(overlap.approx);
    assert_false(
        shapes_overlap(noise, pose_moved(pose, overlap.normal, overlap.depth), noise, POSE_ORIGIN));
    shape_release(noise);
}

typedef struct Outcome {
    Overlap overlap;
    Hit sweep, ray;
} Outcome;

static Outcome outcome_at_scale(uint64_t seed, double scale) {
    Random random = {.seed = seed};
    Figure a;
    Figure b;
    figure_random(&a, &random, scale);
    figure_random(&b, &random, scale);
    Pose pose = random_pose(&random, 10 * scale);
    Path path = {.start = random_point(&random, 50 * scale), .turn = (double)(seed % 3)};
    path.shift = vec_scale(path.start, -2);
    Ray ray = ray_of(path.start, path.shift);
    Outcome outcome = {0};
    shapes_mtv(a.shape, pose, b.shape, POSE_ORIGIN, &outcome.overlap);
    shapes_sweep(a.shape, &path, b.shape, &(Path){.angle = 1}, &outcome.sweep);
    shape_ray(b.shape, pose, &ray, &outcome.ray);
    shape_release(a.shape);
    shape_release(b.shape);
    return outcome;
}

static bool hits_match(Hit hit, Hit scaled, double scale) {
    return hit.fraction == scaled.fraction && vec_equal(hit.normal, scaled.normal) &&
           vec_equal(vec_scale(hit.point, scale), scaled.point);
}

TEST(scaling_by_a_power_of_two_changes_no_bit) {
    for (uint64_t seed = 0; seed < 1000; seed++) {
        double scale = seed % 2 ? 0x1p-9 : 0x1p13;
        Outcome plain = outcome_at_scale(seed, 1);
        Outcome scaled = outcome_at_scale(seed, scale);
        assert_true(plain.overlap.depth * scale == scaled.overlap.depth);
        assert_true(vec_equal(plain.overlap.normal, scaled.overlap.normal));
        assert_true(vec_equal(vec_scale(plain.overlap.points[0], scale), scaled.overlap.points[0]));
        assert_true(hits_match(plain.sweep, scaled.sweep, scale));
        assert_true(hits_match(plain.ray, scaled.ray, scale));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_mtv_frees_and_no_shorter_move_does),
        cmocka_unit_test(a_notch_is_empty_and_its_corner_pushes_both_ways),
        cmocka_unit_test(a_sprite_that_exactly_fits_a_shaft_stays_in_it),
        cmocka_unit_test(a_line_cannot_hide_between_parts),
        cmocka_unit_test(a_loop_is_hollow),
        cmocka_unit_test(large_shapes_deep_in_each_other_get_an_approximate_way_out),
        cmocka_unit_test(scaling_by_a_power_of_two_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
