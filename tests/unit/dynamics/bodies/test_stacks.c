// Bodies that bear on each other for long: columns, a squeezed block and a heap made on one spot.
#include "dynamics/bodies/bodies.h"

enum {
    FLOOR = 100,
};

// Every other box is a hundredth of its size off, so that no symmetry holds the column up.
static void assert_column_stands(Lab *lab, uint32_t count, double size) {
    since_rules(2);
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    for (uint32_t id = 1; id <= count; id++)
        lab_dynamic(lab, id, box(size, size), .pos = {id % 2 * size / 100, (id - 0.5) * size},
                    .friction = 0.6);
    lab_run(lab, 15);
    assert_vec_near(lab_get(lab, count).pos, 0, (count - 0.5) * size, size / 2);
}

LAB_TEST(a_column_of_thirty_stands_awake) {
    assert_column_stands(lab, 30, 1);
}

LAB_TEST(ten_small_boxes_stand_awake) {
    assert_column_stands(lab, 10, 0.2);
}

TEST(a_stack_of_seven_stands_at_one_tick_a_second) {
    Lab *lab = lab_open((Setting){.rate = 1, .unit = 1, .backend = backend_fastest()}, true);
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    for (uint32_t id = 1; id <= 7; id++)
        lab_dynamic(lab, id, box(1, 1), .pos = {id % 2 * 0.04, id * 1.01 - 0.5}, .friction = 0.6);
    lab_run(lab, 30);
    assert_vec_near(lab_get(lab, 7).pos, 0.04, 6.5, 0.05);
    assert_true(lab_asleep(lab, 7));
    lab_close(lab);
}

// Three rows of three, in a pen that is a tenth too small, with no gravity.
LAB_TEST(squeezed_balls_fall_asleep) {
    since_rules(2);
    const Vec2 pen[] = {{-1.35, -1.35}, {1.35, -1.35}, {1.35, 1.35}, {-1.35, 1.35}, {-1.35, -1.35}};
    lab_static(lab, FLOOR, shape_through(SHAPE_CHAIN, pen), .friction = 0.6);
    for (uint32_t i = 0; i < 9; i++) {
        uint32_t row = i / 3;
        lab_dynamic(lab, i + 1, ball(0.5), .pos = {0.9 * (i % 3) - 0.9, 0.9 * row - 0.9},
                    .friction = 0.6);
    }
    lab_run(lab, 3);
    for (uint32_t id = 1; id <= 9; id++) {
        assert_true(lab_asleep(lab, id));
        assert_vec_near(lab_get(lab, id).pos, 0, 0, 1);
    }
}

TEST(a_heap_made_on_one_spot_parts_and_gains_no_speed) {
    for (uint32_t shape = 0; shape < 3; shape++) {
        Lab *lab = open_plain_lab(false);
        for (uint32_t id = 1; id <= 30; id++)
            lab_dynamic(lab, id, body_shape(shape), .density = 1 + id % 3, .friction = 0.6);
        lab_run(lab, 5);
        Totals totals = totals_of(lab, 30);
        assert_vec_near(totals.momentum, 0, 0, 1e-4 * (1 + totals.momentum_scale));
        for (uint32_t id = 1; id <= 30; id++)
            assert_vec_near(lab_get(lab, id).vel, 0, 0, 2);
        // The thinnest of these shapes is 0.5 across.
        for (uint32_t a = 1; a <= 30; a++)
            for (uint32_t b = 1; b < a; b++)
                assert_true(vec_length(vec_sub(lab_get(lab, a).pos, lab_get(lab, b).pos)) > 0.49);
        lab_close(lab);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_column_of_thirty_stands_awake),
        IN_EVERY_SETTING(ten_small_boxes_stand_awake),
        cmocka_unit_test(a_stack_of_seven_stands_at_one_tick_a_second),
        WITH_SLEEP(squeezed_balls_fall_asleep),
        cmocka_unit_test(a_heap_made_on_one_spot_parts_and_gains_no_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
