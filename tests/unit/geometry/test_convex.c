#include "base/array.h"
#include "base/limits.h"
#include "geometry/figures.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/overlap.h"
#include "support/check.h"

TEST(sines_and_cosines_agree_with_libm) {
    Random random = {.seed = 1};
    for (int i = 0; i < 100000; i++) {
        double angle = random_between(&random, -1, 1) * (i % 2 ? 7 : LIMIT_COORDINATE);
        assert_near(rot_of(angle).cos, cos(angle), 1e-15);
        assert_near(rot_of(angle).sin, sin(angle), 1e-15);
        assert_near(remainder(rot_angle(rot_of(angle)) - atan2(sin(angle), cos(angle)), 2 * PI), 0,
                    4e-15);
    }
    assert_true(rot_of(0).cos == 1 && rot_of(0).sin == 0);
}

// Counting their quarter turns overflows, and on ARM does so differently for the two signs.
TEST(angles_far_out_of_range_give_the_same_on_every_processor) {
    const double angles[] = {1e20, 5e21};
    for (size_t i = 0; i < sizeof angles / sizeof *angles; i++) {
        volatile double angle = angles[i]; // or the compiler would do the sum
        assert_true(rot_of(-angle).cos == rot_of(angle).cos);
        assert_true(rot_of(-angle).sin == -rot_of(angle).sin);
    }
}

static bool check_random_pair(Random *random, double scale_a, double scale_b, double origin) {
    Figure a;
    Figure b;
    figure_random_convex(&a, random, scale_a);
    figure_random_convex(&b, random, scale_b);
    Pose pose_a = random_pose(random, 10 * scale_a);
    Pose pose_b = random_pose(random, 10 * scale_b);
    if (scale_b > scale_a) // put the small one at a corner of the large one
        pose_a.pos = vec_add(pose_a.pos, pose_apply(pose_b, b.hulls[0].points[0]));
    pose_a = pose_moved(pose_a, (Vec2){1, -1}, origin);
    pose_b = pose_moved(pose_b, (Vec2){1, -1}, origin);
    double tolerance = 1e-5 * scale_a;

    double gap = figures_gap(&a, pose_a, &b, pose_b);
    Separation separation = convex_separation(&a.shape->convex, pose_a, &b.shape->convex, pose_b);
    assert_near(separation.distance, gap, tolerance);
    Overlap overlap;
    bool hit = shapes_mtv(a.shape, pose_a, b.shape, pose_b, &overlap);
    assert_int_equal(hit, shapes_overlap(a.shape, pose_a, b.shape, pose_b));
    assert_true(hit == (gap < 0) || fabs(gap) < 4 * tolerance);
    Pose touching = pose_moved(pose_a, separation.normal, -separation.distance);
    assert_near(figures_gap(&a, touching, &b, pose_b), 0, tolerance);
    assert_true(figure_gap_to_point(&a, pose_a, separation.point) < fabs(gap) / 2 + tolerance);
    assert_true(figure_gap_to_point(&b, pose_b, separation.point) < fabs(gap) / 2 + tolerance);
    if (hit) {
        assert_near(overlap.depth, -gap, tolerance);
        assert_vec_near(overlap.normal, separation.normal.x, separation.normal.y, 0);
        Vec2 direction = vec_unit(random_point(random, 1));
        assert_true(shapes_mtv_along(a.shape, pose_a, b.shape, pose_b, direction, &overlap));
        touching = pose_moved(pose_a, direction, overlap.depth);
        assert_true(overlap.depth > 0);
        assert_near(figures_gap(&a, touching, &b, pose_b), 0, tolerance);
    }
    shape_release(a.shape);
    shape_release(b.shape);
    return hit;
}

static void check_random_pairs(double scale_a, double scale_b, double origin) {
    Random random = {.seed = 2};
    int hits = 0;
    for (int i = 0; i < 10000; i++)
        hits += check_random_pair(&random, scale_a, scale_b, origin);
    assert_in_range(hits, 2000, 8000);
}

TEST(random_pairs_agree_with_brute_force) {
    check_random_pairs(1, 1, 0);
}

TEST(tiny_against_huge_and_far_from_the_origin_stay_accurate) {
    check_random_pairs(1e-3, 3e4, 0);
    check_random_pairs(1, 1, 9e8);
}

static Overlap mtv_of(Shape *a, Pose pose_a, Shape *b) {
    Overlap overlap = {0};
    shapes_mtv(a, pose_a, b, POSE_ORIGIN, &overlap);
    shape_release(a);
    shape_release(b);
    return overlap;
}

TEST(ties_go_up_then_left) {
    assert_vec_near(mtv_of(make_circle(1), POSE_ORIGIN, make_circle(2)).normal, 0, -1, 0);
    assert_vec_near(mtv_of(make_circle(1), POSE_ORIGIN, make_rect(-2, -2, 4, 4)).normal, 0, -1, 0);
    assert_vec_near(mtv_of(make_circle(1), POSE_ORIGIN, make_rect(-2, -3, 4, 6)).normal, -1, 0, 0);
    assert_vec_near(mtv_of(make_circle(1), pose_at(1, 1), make_rect(-2, -2, 4, 4)).normal, 1, 0, 0);
    Pose turned = pose_of((Vec2){0.1 + 0.2, 0.3}, PI / 2);
    Overlap overlap = mtv_of(make_rect(-1, -1, 2, 2), turned, make_rect(-0.7, -0.7, 2, 2));
    assert_vec_near(overlap.normal, 0, -1, 1e-15);
    overlap = mtv_of(make_circle(1), POSE_ORIGIN, make_segment((Vec2){3, 0}, (Vec2){-3, 0}));
    assert_vec_near(overlap.normal, 0, -1, 0);
}

TEST(touching_is_not_overlapping) {
    assert_true(mtv_of(make_rect(0, 0, 0.1 + 0.2, 1), POSE_ORIGIN, make_rect(0.3, 0, 1, 1)).depth ==
                0);
    assert_true(mtv_of(make_circle(2), pose_at(3, 4), make_circle(3)).depth == 0);
    Shape *line = make_segment((Vec2){0, 0}, (Vec2){3, 4});
    assert_false(shapes_overlap(line, pose_at(1.5, 2), line, POSE_ORIGIN));
    assert_near(convex_gap(&line->convex, pose_at(6, 8), &line->convex, POSE_ORIGIN).distance, 5,
                1e-12);
    Overlap touch;
    assert_false(shapes_touch(line, pose_at(6, 8), line, POSE_ORIGIN, 4.9, &touch));
    assert_true(shapes_touch(line, pose_at(6, 8), line, POSE_ORIGIN, 5.1, &touch));
    assert_vec_near(touch.normal, 0.6, 0.8, 1e-12);
    assert_vec_near(touch.points[0], 4.5, 6, 1e-12);
    shape_release(line);
}

TEST(edges_that_lie_together_give_two_points) {
    Overlap overlap = mtv_of(make_rect(0, 0, 4, 4), pose_at(8, -3.5), make_rect(0, 0, 10, 10));
    assert_int_equal(overlap.point_count, 2);
    assert_near(real_min(overlap.points[0].x, overlap.points[1].x), 8, 0);
    assert_near(real_max(overlap.points[0].x, overlap.points[1].x), 10, 0);
    assert_near(overlap.points[1].y, 0.25, 0);
    overlap = mtv_of(make_circle(1), pose_at(3, -0.5), make_rect(0, 0, 10, 10));
    assert_int_equal(overlap.point_count, 1);
    assert_vec_near(overlap.points[0], 3, 0.25, 0);
}

TEST(the_largest_polygons_act_like_circles) {
    static Vec2 points[LIMIT_SHAPE_POINTS];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = rot_apply(rot_of(2 * PI * (double)i / LIMIT_SHAPE_POINTS), (Vec2){10, 0});
    Shape *disc =
        make_shape((ShapeDef){.kind = SHAPE_POLYGON, .count = COUNT_OF(points), .points = points});
    assert_true(shape_is_convex(disc));
    Overlap overlap = mtv_of(shape_retain(disc), pose_of((Vec2){9, 12}, 1), disc);
    assert_near(overlap.depth, 5, 1e-4);
    assert_vec_near(overlap.normal, 0.6, 0.8, 2e-3);
}

TEST(bounding_boxes_and_circles_are_tight) {
    Shape *square = make_rect(10, 10, 2, 2);
    Shape *ball = make_circle(1);
    Overlap overlap;
    assert_true(bounding_circles_mtv(ball, pose_at(13, 11), square, POSE_ORIGIN, &overlap));
    assert_near(overlap.depth, sqrt(2) - 1, 1e-12);
    assert_true(
        bounding_boxes_mtv(ball, pose_of((Vec2){12.9, 12.8}, 1), square, POSE_ORIGIN, &overlap));
    assert_vec_near(vec_scale(overlap.normal, overlap.depth), 0.1, 0, 1e-12);
    assert_false(bounding_boxes_mtv(ball, pose_at(13, 11), square, POSE_ORIGIN, &overlap));
    shape_release(square);
    shape_release(ball);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sines_and_cosines_agree_with_libm),
        cmocka_unit_test(angles_far_out_of_range_give_the_same_on_every_processor),
        cmocka_unit_test(random_pairs_agree_with_brute_force),
        cmocka_unit_test(tiny_against_huge_and_far_from_the_origin_stay_accurate),
        cmocka_unit_test(ties_go_up_then_left),
        cmocka_unit_test(touching_is_not_overlapping),
        cmocka_unit_test(edges_that_lie_together_give_two_points),
        cmocka_unit_test(the_largest_polygons_act_like_circles),
        cmocka_unit_test(bounding_boxes_and_circles_are_tight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
