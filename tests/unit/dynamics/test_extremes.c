// Scenes that are hard on a solver must end calm and finite.
#include "base/limits.h"
#include "dynamics/lab.h"

enum {
    FLOOR = 1,
    LIGHT,
    HEAVY,
};

// A unit box lies under a square of the same density.
static void check_load(Lab *lab, double mass_ratio, double most_sinking) {
    double side = sqrt(mass_ratio);
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    lab_dynamic(lab, LIGHT, box(1, 1), .pos = {0, 0.5}, .friction = 0.6);
    lab_dynamic(lab, HEAVY, box(side, side), .pos = {0, 1 + side / 2}, .friction = 0.6);
    for (int tick = 0; tick < lab_ticks_in(lab, 3); tick++) {
        lab_tick(lab);
        assert_vec_near(lab_get(lab, LIGHT).pos, 0, 0.5, most_sinking / 2);
        assert_vec_near(lab_get(lab, HEAVY).pos, 0, 1 + side / 2, most_sinking);
    }
}

LAB_TEST(a_box_bears_a_hundred_times_its_mass) {
    check_load(lab, 100, 0.06);
}

LAB_TEST(a_box_gives_way_calmly_under_a_thousand_times_its_mass) {
    check_load(lab, 1000, 0.75);
}

LAB_TEST(a_light_link_bears_a_weight_a_thousand_times_its_mass) {
    lab_gravity(lab, GRAVITY);
    lab_static(lab, FLOOR, ball(0.1), .sensor = true);
    lab_dynamic(lab, LIGHT, ball(0.5), .pos = {2, 0});
    lab_dynamic(lab, HEAVY, ball(0.5), .pos = {4, 0}, .density = 1000);
    lab_join(lab, .kind = JOINT_DISTANCE, .a = FLOOR, .b = LIGHT, .length = 2);
    lab_join(lab, .kind = JOINT_DISTANCE, .a = LIGHT, .b = HEAVY, .length = 2);
    for (int tick = 0; tick < lab_ticks_in(lab, 10); tick++) {
        lab_tick(lab);
        assert_near(vec_length(lab_get(lab, HEAVY).pos), 4, 0.6);
        assert_true(lab_get(lab, HEAVY).pos.y < 0.1);
    }
}

// Each pair is pushed apart at 3 sizes a second, which along a row of them would add up to 28.
LAB_TEST(bodies_made_on_one_spot_part_calmly) {
    const uint32_t count = 20;
    const double calm_speed = 10;
    for (uint32_t id = 1; id <= count; id++)
        lab_dynamic(lab, id, id % 2 ? box(1, 1) : ball(0.5), .friction = 0.6);
    for (int tick = 0; tick < lab_ticks_in(lab, 5); tick++) {
        lab_tick(lab);
        for (uint32_t id = 1; id <= count; id++)
            assert_vec_near(lab_get(lab, id).vel, 0, 0, calm_speed);
    }
    for (uint32_t a = 1; a <= count; a++)
        for (uint32_t b = 1; b < a; b++)
            assert_true(vec_length(vec_sub(lab_get(lab, a).pos, lab_get(lab, b).pos)) > 0.9);
}

LAB_TEST(a_thin_body_is_not_pressed_through_a_bare_line) {
    const Vec2 line[] = {{-5, 0}, {5, 0}};
    lab_static(lab, FLOOR, shape_through(SHAPE_SEGMENT, line), .friction = 0.6);
    lab_dynamic(lab, LIGHT, box(1, 0.1), .pos = {0, 0.05}, .friction = 0.6);
    double lowest = 0.05;
    for (int tick = 0; tick < lab_ticks_in(lab, 2) && lowest > -0.01; tick++) {
        lab_force(lab, LIGHT, (Vec2){0, -700});
        lab_tick(lab);
        lowest = lab_get(lab, LIGHT).pos.y;
    }
    // Rules 1 lets its centre cross, and then pushes it back.
    assert_true(tested_rules()->limits_depth ? lowest > 0.02 : lowest < 0);
    lab_run(lab, 1);
    assert_true(lab_get(lab, LIGHT).pos.y > 0.04);
}

LAB_TEST(a_buried_body_surfaces_without_a_leap) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    lab_dynamic(lab, LIGHT, box(1, 1), .pos = {0, -0.7}, .restitution = 0.5);
    for (int tick = 0; tick < lab_ticks_in(lab, 3); tick++) {
        lab_tick(lab);
        assert_true(lab_get(lab, LIGHT).pos.y < 0.75);
    }
    assert_vec_near(lab_get(lab, LIGHT).pos, 0, 0.5, 0.02);
}

LAB_TEST(a_crushed_body_stays_calm) {
    lab_floor(lab, FLOOR, 0.6);
    lab_dynamic(lab, LIGHT, box(1, 1), .pos = {0, 0.5}, .friction = 0.6);
    lab_kinematic(lab, HEAVY, box(10, 1), .pos = {0, 1.6}, .vel = {0, -1}, .friction = 0.6);
    for (int tick = 0; tick < lab_ticks_in(lab, 5); tick++) {
        lab_tick(lab);
        assert_vec_near(lab_get(lab, LIGHT).vel, 0, 0, 20);
    }
}

static void assert_in_the_range(const Lab *lab, uint32_t id) {
    Thing thing = lab_get(lab, id);
    double most = LIMIT_COORDINATE / lab->setting.unit;
    assert_vec_near(thing.pos, 0, 0, most);
    assert_vec_near(thing.vel, 0, 0, most);
    assert_near(thing.angle, 0, LIMIT_COORDINATE);
    assert_near(thing.spin, 0, LIMIT_COORDINATE);
}

LAB_TEST(a_ball_that_gains_speed_at_every_bounce_stays_between_its_walls) {
    lab_static(lab, FLOOR, box(1, 100), .pos = {-5, 0}, .restitution = 3);
    lab_static(lab, HEAVY, box(1, 100), .pos = {5, 0}, .restitution = 3);
    lab_dynamic(lab, LIGHT, ball(0.5), .vel = {50, 0});
    for (int tick = 0; tick < 300; tick++) {
        lab_tick(lab);
        assert_in_the_range(lab, LIGHT);
        assert_near(lab_get(lab, LIGHT).pos.x, 0, 4.5);
    }
}

LAB_TEST(a_runaway_body_stops_at_the_edge_of_the_range) {
    double most = LIMIT_COORDINATE / lab->setting.unit;
    lab_gravity(lab, most);
    lab_dynamic(lab, LIGHT, box(1, 1), .vel = {0.9 * most, 0}, .spin = 1e6);
    size_t escapes = 0;
    for (int tick = 0; tick < lab_ticks_in(lab, 3); tick++) {
        lab_tick(lab);
        assert_in_the_range(lab, LIGHT);
        escapes += report_escaped(lab->world)->count;
    }
    assert_true(escapes > 0);
}

LAB_TEST(a_stack_stands_far_from_the_origin) {
    double far = 0.9 * LIMIT_COORDINATE / lab->setting.unit;
    lab_gravity(lab, GRAVITY);
    lab_static(lab, FLOOR, box(20, 2), .pos = {far, far - 1}, .friction = 0.6);
    for (uint32_t i = 0; i < 5; i++)
        lab_dynamic(lab, LIGHT + i, box(1, 1), .pos = {far, far + 0.5 + i}, .friction = 0.6);
    lab_run(lab, 5);
    assert_vec_near(lab_get(lab, LIGHT + 4).pos, far, far + 4.5, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_box_bears_a_hundred_times_its_mass),
        IN_EVERY_SETTING(a_box_gives_way_calmly_under_a_thousand_times_its_mass),
        IN_EVERY_SETTING(a_light_link_bears_a_weight_a_thousand_times_its_mass),
        IN_EVERY_SETTING(bodies_made_on_one_spot_part_calmly),
        IN_EVERY_SETTING(a_thin_body_is_not_pressed_through_a_bare_line),
        IN_EVERY_SETTING(a_buried_body_surfaces_without_a_leap),
        IN_EVERY_SETTING(a_crushed_body_stays_calm),
        IN_EVERY_SETTING(a_ball_that_gains_speed_at_every_bounce_stays_between_its_walls),
        IN_EVERY_SETTING(a_runaway_body_stops_at_the_edge_of_the_range),
        IN_EVERY_SETTING(a_stack_stands_far_from_the_origin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
