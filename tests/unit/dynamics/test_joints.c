// Every kind of joint, with its limits, spring and motor, against textbook answers.
#include "dynamics/lab.h"

enum {
    POST = 1,
    BODY,
    OTHER,
};

// A bar 2 by 0.2 of density 1, which turns about one end.
#define BAR_MASS 0.4
#define BAR_MOMENT (BAR_MASS * (2 * 2 + 0.2 * 0.2) / 12 + BAR_MASS)
#define BAR_END .anchor_b = {-1, 0}

static void add_post(Lab *lab) {
    lab_static(lab, POST, ball(0.1), .sensor = true);
}

static void add_post_and_bar(Lab *lab) {
    add_post(lab);
    lab_dynamic(lab, BODY, box(2, 0.2), .pos = {1, 0});
}

static void add_post_and_square(Lab *lab, Vec2 pos, Vec2 vel) {
    add_post(lab);
    lab_dynamic(lab, BODY, box(1, 1), .pos = pos, .vel = vel);
}

#define join_to_post(lab, joint_kind, ...)                                                         \
    lab_join(lab, .kind = (joint_kind), .a = POST, .b = BODY, __VA_ARGS__)

static double body_x(const Lab *lab) {
    return lab_get(lab, BODY).pos.x;
}

static double body_y(const Lab *lab) {
    return lab_get(lab, BODY).pos.y;
}

static double body_angle(const Lab *lab) {
    return lab_get(lab, BODY).angle;
}

static double body_distance(const Lab *lab) {
    return vec_length(lab_get(lab, BODY).pos);
}

typedef struct Swing {
    double period_s, least, most;
} Swing;

// Watches a reading. The period is taken from the times at which it rises through `middle`.
static Swing watch(Lab *lab, double (*read)(const Lab *), double middle, double seconds) {
    Swing swing = {.least = INFINITY, .most = -INFINITY};
    double first_s = 0;
    int rises = 0;
    for (int tick = 0; tick < lab_ticks_in(lab, seconds); tick++) {
        double before = read(lab);
        lab_tick(lab);
        double after = read(lab);
        swing.least = real_min(swing.least, after);
        swing.most = real_max(swing.most, after);
        if (before < middle && after >= middle) {
            double time_s = (tick + (middle - before) / (after - before)) / lab->setting.rate;
            if (rises == 0)
                first_s = time_s;
            else
                swing.period_s = (time_s - first_s) / rises;
            rises++;
        }
    }
    return swing;
}

// Distance.

LAB_TEST(a_pendulum_keeps_its_period_and_its_swing) {
    lab_gravity(lab, GRAVITY);
    add_post_and_square(lab, (Vec2){2 * sin(0.2), -2 * cos(0.2)}, (Vec2){0, 0});
    join_to_post(lab, JOINT_DISTANCE, .length = 2);
    double period_s = 2 * PI * sqrt(2 / GRAVITY) * (1 + 0.2 * 0.2 / 16);
    assert_near(watch(lab, body_x, 0, 20).period_s, period_s, 0.001 * period_s);
    assert_near(watch(lab, body_x, 0, 3).most, 2 * sin(0.2), 0.004);
    assert_near(body_distance(lab), 2, 1e-3);
}

LAB_TEST(a_whirled_weight_keeps_its_speed) {
    add_post_and_square(lab, (Vec2){2, 0}, (Vec2){0, 20});
    join_to_post(lab, JOINT_DISTANCE, .length = 2);
    lab_run(lab, 5);
    assert_near(body_distance(lab), 2, 0.02);
    assert_near(vec_length(lab_get(lab, BODY).vel), 20, 0.4);
}

LAB_TEST(a_spring_has_its_frequency_and_keeps_swinging) {
    add_post_and_square(lab, (Vec2){4, 0}, (Vec2){0, 0});
    join_to_post(lab, JOINT_DISTANCE, .length = 3, .spring_hz = 1.5);
    assert_near(watch(lab, body_x, 3, 5).period_s, 1 / 1.5, 0.002);
    assert_near(watch(lab, body_x, 3, 2).most, 4, 0.03);
}

LAB_TEST(a_critically_damped_spring_sags_without_overshoot) {
    lab_gravity(lab, GRAVITY);
    add_post_and_square(lab, (Vec2){0, -3}, (Vec2){0, 0});
    join_to_post(lab, JOINT_DISTANCE, .length = 3, .spring_hz = 1, .spring_damping = 1);
    double sag = GRAVITY / (2 * PI * 2 * PI);
    assert_near(watch(lab, body_distance, 0, 3).most, 3 + sag, 1e-3);
    assert_near(body_distance(lab), 3 + sag, 1e-3);
}

LAB_TEST(a_spring_too_stiff_for_the_substep_acts_as_a_rod) {
    lab_gravity(lab, GRAVITY);
    add_post_and_square(lab, (Vec2){3, 0}, (Vec2){0, 0});
    join_to_post(lab, JOINT_DISTANCE, .length = 3, .spring_hz = 1e6);
    Swing swing = watch(lab, body_distance, 0, 5);
    assert_near(swing.least, 3, 0.005);
    assert_near(swing.most, 3, 0.005);
}

LAB_TEST(a_spring_of_no_length_draws_in_from_any_side) {
    add_post_and_square(lab, (Vec2){2, 0}, (Vec2){0, 9});
    join_to_post(lab, JOINT_DISTANCE, .spring_hz = 2, .spring_damping = 0.7);
    lab_run(lab, 2);
    assert_near(body_distance(lab), 0, 1e-3);
}

LAB_TEST(a_rope_is_slack_until_it_is_taut) {
    lab_gravity(lab, GRAVITY);
    add_post_and_square(lab, (Vec2){0, 1}, (Vec2){0, 0});
    join_to_post(lab, JOINT_DISTANCE, .length = 1, .upper = 5);
    lab_run(lab, 1);
    assert_near(lab_get(lab, BODY).vel.y, -GRAVITY, 1e-3);
    assert_near(watch(lab, body_y, 0, 2).least, -5, 0.01);
    assert_near(body_y(lab), -5, 1e-3);
}

LAB_TEST(limits_bound_a_spring) {
    add_post_and_square(lab, (Vec2){3, 0}, (Vec2){-20, 0});
    join_to_post(lab, JOINT_DISTANCE, .length = 3, .spring_hz = 1, .lower = 2, .upper = 3.5);
    Swing swing = watch(lab, body_x, 3, 1);
    assert_near(swing.least, 2, 0.05);
    assert_near(swing.most, 3.5, 0.02);
}

LAB_TEST(a_winch_hauls_a_weight_up_to_its_limit) {
    lab_gravity(lab, GRAVITY);
    add_post_and_square(lab, (Vec2){0, -5}, (Vec2){0, 0});
    join_to_post(lab, JOINT_DISTANCE, .length = 5, .lower = 2, .upper = 5, .motor_speed = -1,
                 .motor_max = 1000);
    lab_run(lab, 2);
    assert_near(body_y(lab), -3, 0.01);
    lab_run(lab, 2);
    assert_near(body_y(lab), -2, 1e-3);
}

// Revolute.

LAB_TEST(a_hanging_bar_has_the_period_of_a_physical_pendulum) {
    lab_gravity(lab, GRAVITY);
    add_post(lab);
    lab_dynamic(lab, BODY, box(2, 0.2), .pos = {sin(0.1), -cos(0.1)}, .angle = 0.1 - PI / 2);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END);
    double period_s = 2 * PI * sqrt(BAR_MOMENT / (BAR_MASS * GRAVITY));
    assert_near(watch(lab, body_x, 0, 10).period_s, period_s, 0.002 * period_s);
    assert_vec_near(lab_point(lab, BODY, (Vec2){-1, 0}), 0, 0, 1e-3);
}

LAB_TEST(a_motor_accelerates_by_its_torque_up_to_its_speed) {
    add_post_and_bar(lab);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END, .motor_speed = 5, .motor_max = 1);
    lab_run(lab, 1);
    assert_near(lab_get(lab, BODY).spin, 1 / BAR_MOMENT, 0.01);
    lab_run(lab, 3);
    assert_near(lab_get(lab, BODY).spin, 5, 1e-3);
}

LAB_TEST(a_motor_holds_only_what_its_torque_allows) {
    lab_gravity(lab, GRAVITY);
    add_post_and_bar(lab);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END, .motor_max = 1.02 * BAR_MASS * GRAVITY);
    lab_run(lab, 2);
    assert_near(body_angle(lab), 0, 1e-3);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END, .motor_max = 0.9 * BAR_MASS * GRAVITY);
    lab_run(lab, 0.25);
    assert_near(lab_get(lab, BODY).spin, -0.25 * 0.1 * BAR_MASS * GRAVITY / BAR_MOMENT, 0.005);
}

LAB_TEST(a_motor_turns_its_mount_the_other_way) {
    lab_dynamic(lab, BODY, ball(1), .density = 3);
    lab_dynamic(lab, OTHER, ball(1), .density = 1);
    lab_join(lab, .kind = JOINT_REVOLUTE, .a = BODY, .b = OTHER, .motor_speed = 4, .motor_max = 50);
    lab_run(lab, 1);
    assert_near(lab_get(lab, BODY).spin, -1, 1e-3);
    assert_near(lab_get(lab, OTHER).spin, 3, 1e-3);
}

LAB_TEST(a_hinge_stops_at_both_limits_under_any_motor) {
    add_post_and_bar(lab);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END, .lower = -0.3, .upper = 4, .motor_speed = 20,
                 .motor_max = 1e9);
    assert_near(watch(lab, body_angle, 0, 2).most, 4, 0.005);
    assert_near(lab_get(lab, BODY).spin, 0, 1e-3);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END, .lower = -0.5, .upper = 1, .motor_speed = -20,
                 .motor_max = 1e9);
    assert_near(watch(lab, body_angle, 0, 2).least, 3.5, 0.005);
}

LAB_TEST(a_falling_bar_rests_on_its_limit) {
    lab_gravity(lab, GRAVITY);
    add_post_and_bar(lab);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END, .lower = -0.5, .upper = 0.2);
    assert_near(watch(lab, body_angle, 0, 2).least, -0.5, 0.005);
    assert_near(body_angle(lab), -0.5, 1e-3);
}

LAB_TEST(a_torsion_spring_has_its_frequency_about_the_hinge) {
    add_post_and_bar(lab);
    join_to_post(lab, JOINT_REVOLUTE, BAR_END, .spring_hz = 1);
    lab_impulse(lab, BODY, (Vec2){0, 0.5}, (Vec2){2, 0});
    assert_near(watch(lab, body_angle, 0, 5).period_s, 1, 0.005);
}

// Prismatic.

LAB_TEST(a_slider_keeps_to_its_rail_and_its_limits) {
    lab_gravity(lab, GRAVITY);
    add_post_and_bar(lab);
    join_to_post(lab, JOINT_PRISMATIC, BAR_END, .axis = {4, 3}, .lower = -5, .upper = 1);
    lab_run(lab, 1);
    assert_vec_near(lab_get(lab, BODY).vel, -0.6 * GRAVITY * 0.8, -0.6 * GRAVITY * 0.6, 0.01);
    lab_run(lab, 1);
    assert_vec_near(lab_get(lab, BODY).pos, 1 - 4, -3, 1e-3);
    lab_gravity(lab, -GRAVITY);
    lab_run(lab, 2);
    assert_vec_near(lab_get(lab, BODY).pos, 1 + 0.8, 0.6, 1e-3);
    assert_near(body_angle(lab), 0, 1e-3);
}

LAB_TEST(a_lift_accelerates_by_its_force_up_to_its_speed) {
    lab_gravity(lab, GRAVITY);
    add_post_and_square(lab, (Vec2){0, 0}, (Vec2){0, 0});
    join_to_post(lab, JOINT_PRISMATIC, .axis = {0, 1}, .motor_speed = 3, .motor_max = GRAVITY + 2);
    lab_run(lab, 1);
    assert_near(lab_get(lab, BODY).vel.y, 2, 0.01);
    lab_run(lab, 1);
    assert_near(lab_get(lab, BODY).vel.y, 3, 1e-3);
}

LAB_TEST(a_sliders_spring_has_its_frequency) {
    add_post_and_square(lab, (Vec2){0, 0}, (Vec2){3, 0});
    join_to_post(lab, JOINT_PRISMATIC, .axis = {1, 0}, .spring_hz = 2);
    assert_near(watch(lab, body_x, 0, 4).period_s, 0.5, 0.002);
}

LAB_TEST(a_bead_on_a_turning_rail_is_flung_out) {
    lab_kinematic(lab, POST, ball(0.1), .spin = 1);
    lab_dynamic(lab, BODY, ball(0.2), .pos = {1, 0}, .vel = {0, 1}, .spin = 1);
    join_to_post(lab, JOINT_PRISMATIC, .axis = {1, 0});
    lab_run(lab, 2);
    assert_vec_near(lab_get(lab, BODY).pos, cosh(2) * cos(2), cosh(2) * sin(2), 0.03);
    assert_near(body_angle(lab), 2, 1e-3);
}

// Weld.

LAB_TEST(a_welded_pair_moves_as_one_body) {
    lab_dynamic(lab, BODY, box(1, 1), .pos = {-0.5, 0});
    lab_dynamic(lab, OTHER, box(1, 1), .pos = {0.5, 0}, .angle = PI / 2);
    lab_join(lab, .kind = JOINT_WELD, .a = BODY, .b = OTHER, .anchor_a = {0.5, 0},
             .anchor_b = {0, 0.5});
    lab_impulse(lab, OTHER, (Vec2){0, 2}, (Vec2){1, 0});
    lab_run(lab, 2);
    double moment = 2 * (2 * 2 + 1 * 1) / 12.0;
    assert_near(lab_get(lab, BODY).spin, 2 / moment, 0.01);
    assert_near(lab_get(lab, OTHER).angle - body_angle(lab), PI / 2, 1e-3);
    assert_vec_near(lab_point(lab, BODY, (Vec2){0.5, 0}), 0, 2, 0.005);
}

LAB_TEST(a_springy_weld_has_its_frequency) {
    add_post_and_bar(lab);
    join_to_post(lab, JOINT_WELD, BAR_END, .spring_hz = 2);
    lab_impulse(lab, BODY, (Vec2){0, 0.05}, (Vec2){2, 0});
    assert_near(watch(lab, body_angle, 0, 3).period_s, 0.5, 0.005);
    assert_near(watch(lab, body_y, 0, 3).period_s, 0.5, 0.005);
}

// Wheel.

LAB_TEST(a_wheel_spins_freely_and_travels_between_its_limits) {
    add_post(lab);
    lab_dynamic(lab, BODY, ball(0.5), .vel = {5, 8}, .spin = 3);
    join_to_post(lab, JOINT_WHEEL, .axis = {0, 1}, .spring_hz = 1, .lower = -0.2, .upper = 0.4);
    Swing swing = watch(lab, body_y, 0, 1);
    assert_near(swing.most, 0.4, 0.02);
    assert_near(swing.least, -0.2, 0.02);
    assert_near(body_x(lab), 0, 1e-3);
    assert_near(lab_get(lab, BODY).spin, 3, 1e-4);
}

LAB_TEST(a_car_drives_at_the_speed_of_its_wheels) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, POST, 0.9);
    lab_dynamic(lab, BODY, box(3, 0.5), .pos = {0, 0.9});
    for (uint32_t i = 0; i < 2; i++) {
        double x = i ? 1 : -1;
        lab_dynamic(lab, OTHER + i, ball(0.4), .pos = {x, 0.4}, .friction = 0.9);
        lab_join(lab, .kind = JOINT_WHEEL, .a = BODY, .b = OTHER + i, .anchor_a = {x, -0.5},
                 .axis = {0, 1}, .spring_hz = 4, .spring_damping = 0.7, .motor_speed = -10,
                 .motor_max = 2);
    }
    lab_run(lab, 5);
    assert_vec_near(lab_get(lab, BODY).vel, 10 * 0.4, 0, 0.04);
    assert_near(body_angle(lab), 0, 0.01);
    assert_near(body_y(lab), 0.87, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_pendulum_keeps_its_period_and_its_swing),
        IN_EVERY_SETTING(a_whirled_weight_keeps_its_speed),
        IN_EVERY_SETTING(a_spring_has_its_frequency_and_keeps_swinging),
        IN_EVERY_SETTING(a_critically_damped_spring_sags_without_overshoot),
        IN_EVERY_SETTING(a_spring_too_stiff_for_the_substep_acts_as_a_rod),
        IN_EVERY_SETTING(a_spring_of_no_length_draws_in_from_any_side),
        IN_EVERY_SETTING(a_rope_is_slack_until_it_is_taut),
        IN_EVERY_SETTING(limits_bound_a_spring),
        IN_EVERY_SETTING(a_winch_hauls_a_weight_up_to_its_limit),
        IN_EVERY_SETTING(a_hanging_bar_has_the_period_of_a_physical_pendulum),
        IN_EVERY_SETTING(a_motor_accelerates_by_its_torque_up_to_its_speed),
        IN_EVERY_SETTING(a_motor_holds_only_what_its_torque_allows),
        IN_EVERY_SETTING(a_motor_turns_its_mount_the_other_way),
        IN_EVERY_SETTING(a_hinge_stops_at_both_limits_under_any_motor),
        IN_EVERY_SETTING(a_falling_bar_rests_on_its_limit),
        IN_EVERY_SETTING(a_torsion_spring_has_its_frequency_about_the_hinge),
        IN_EVERY_SETTING(a_slider_keeps_to_its_rail_and_its_limits),
        IN_EVERY_SETTING(a_lift_accelerates_by_its_force_up_to_its_speed),
        IN_EVERY_SETTING(a_sliders_spring_has_its_frequency),
        IN_EVERY_SETTING(a_bead_on_a_turning_rail_is_flung_out),
        IN_EVERY_SETTING(a_welded_pair_moves_as_one_body),
        IN_EVERY_SETTING(a_springy_weld_has_its_frequency),
        IN_EVERY_SETTING(a_wheel_spins_freely_and_travels_between_its_limits),
        IN_EVERY_SETTING(a_car_drives_at_the_speed_of_its_wheels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
