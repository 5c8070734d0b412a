// The quick test for rounded parts, against the exact one.
#include "base/array.h"
#include "geometry/figures.h"
#include "geometry/overlap/contact_points.h"
#include "geometry/overlap/convex.h"
#include "support/check.h"

#define MARGIN 0.25

static bool check_pair(const Part *reference, const Part *incident, Pose pose) {
    const double tolerance = MARGIN / 30;
    double distance = convex_gap(incident, pose, reference, POSE_ORIGIN).distance;
    ContactPoints found;
    if (!contact_points_find(reference, incident, pose, MARGIN, true, &found)) {
        assert_true(distance > MARGIN - tolerance && found.distance <= distance + 1e-6);
        return false;
    }
    assert_near(contact_points_separation(&found), distance, tolerance);
    double along = vec_dot(found.normal, pose.pos) - convex_support(reference, found.normal) -
                   convex_support(incident, rot_undo(pose.rot, vec_neg(found.normal)));
    assert_near(along, distance, tolerance);
    Part dot = {.points = &(Vec2){0, 0}, .count = 1, .extent = 1, .tolerance_scale = 1};
    for (uint32_t i = 0; i < found.count; i++) {
        Pose at = {found.points[i], ROT_NONE};
        double most = fabs(found.separations[i]) / 2 + tolerance;
        assert_true(convex_gap(&dot, at, reference, POSE_ORIGIN).distance < most);
        assert_true(convex_gap(&dot, at, incident, pose).distance < most);
    }
    return true;
}

TEST(random_rounded_pairs_agree_with_the_exact_test) {
    Random random = {.seed = 1};
    int touching = 0;
    for (int i = 0; i < 20000; i++) {
        Figure a;
        Figure b;
        figure_random_convex(&a, &random, 1);
        figure_random_convex(&b, &random, 1);
        const Part *reference = &a.shape->convex;
        const Part *incident = &b.shape->convex;
        Pose pose = random_pose(&random, 15);
        Separation gap = convex_gap(incident, pose, reference, POSE_ORIGIN);
        if (i % 2)
            pose = pose_moved(pose, gap.normal, random_between(&random, -1, 0.5) - gap.distance);
        if (reference->radius + incident->radius > 0)
            touching += check_pair(reference, incident, pose);
        shape_release(a.shape);
        shape_release(b.shape);
    }
    assert_true(touching > 5000);
}

// On a grid, edges are parallel, in one line or square to each other, and corners coincide.
TEST(capsules_and_boxes_on_a_grid_agree_with_the_exact_test) {
    const Vec2 ends[] = {{-1, 0}, {1, 0}};
    Shape *shapes[] = {
        make_shape((ShapeDef){SHAPE_CAPSULE, .count = 2, .points = ends, .radius = 0.5}),
        make_shape((ShapeDef){SHAPE_BOX, .size = {3, 2}, .radius = 0.5}), make_circle(1),
        make_rect(-1, -1, 2, 2)};
    const size_t count = COUNT_OF(shapes);
    for (size_t pair = 0; pair < count * count - 1; pair++)
        for (int quarter = 0; quarter < 4; quarter++)
            for (int x = -8; x <= 8; x++)
                for (int y = -8; y <= 8; y++)
                    check_pair(&shapes[pair / count]->convex, &shapes[pair % count]->convex,
                               pose_of((Vec2){x / 2.0, y / 2.0}, quarter * PI / 2));

    ContactPoints found;
    assert_true(contact_points_find(&shapes[0]->convex, &shapes[0]->convex, pose_at(0.5, 1), MARGIN,
                                    true, &found));
    assert_int_equal(found.count, 2);
    assert_near(fabs(found.points[0].x - found.points[1].x), 1.5, 1e-12);
    for (size_t i = 0; i < count; i++)
        shape_release(shapes[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rounded_pairs_agree_with_the_exact_test),
        cmocka_unit_test(capsules_and_boxes_on_a_grid_agree_with_the_exact_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
