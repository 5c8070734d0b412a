// Bodies against the answers in a mechanics textbook.
#include "dynamics/lab.h"

enum {
    FLOOR = 1,
    BODY,
    OTHER,
};

LAB_TEST(a_projectile_follows_its_parabola) {
    lab_gravity(lab, GRAVITY);
    lab_dynamic(lab, BODY, ball(0.5), .vel = {6, 15}, .spin = 2);
    lab_dynamic(lab, OTHER, ball(0.5), .pos = {-5, 0}, .gravity_scale = -0.5);
    lab_run(lab, 2);
    Thing body = lab_get(lab, BODY);
    // Substeps of 1/240 s fall ahead of the parabola by g t / 480.
    assert_vec_near(body.pos, 12, 15 * 2 - GRAVITY * 2 * 2 / 2, 0.045);
    assert_vec_near(body.vel, 6, 15 - GRAVITY * 2, 1e-3);
    assert_near(body.angle, 4, 1e-4);
    assert_near(lab_get(lab, OTHER).vel.y, GRAVITY, 1e-3);
}

LAB_TEST(damping_slows_exponentially) {
    lab_dynamic(lab, BODY, ball(0.5), .vel = {8, 0}, .spin = 4, .damping = 1, .spin_damping = 0.5);
    lab_run(lab, 2);
    assert_near(lab_get(lab, BODY).vel.x, 8 * exp(-2), 0.01);
    assert_near(lab_get(lab, BODY).spin, 4 * exp(-1), 0.01);
}

LAB_TEST(speed_is_capped_only_on_request) {
    lab_gravity(lab, 1000);
    lab_dynamic(lab, BODY, ball(0.5), .max_speed = 7);
    lab_dynamic(lab, OTHER, ball(0.5), .pos = {5, 0}, .spin = 500);
    lab_run(lab, 2);
    assert_near(lab_get(lab, BODY).vel.y, -7, 1e-3);
    assert_near(lab_get(lab, BODY).pos.y, -14, 0.05);
    assert_near(lab_get(lab, OTHER).vel.y, -2000, 0.1);
    assert_near(lab_get(lab, OTHER).spin, 500, 1e-3);
}

LAB_TEST(a_force_lasts_one_tick) {
    lab_dynamic(lab, BODY, box(2, 1), .density = 3);
    lab_force(lab, BODY, (Vec2){12, 0});
    lab_run(lab, 1);
    assert_near(lab_get(lab, BODY).vel.x, 12.0 / 6 / lab->setting.rate, 1e-6);
}

LAB_TEST(an_impulse_off_centre_spins_unless_the_angle_is_fixed) {
    lab_dynamic(lab, BODY, box(2, 1), .density = 3);
    lab_dynamic(lab, OTHER, box(2, 1), .pos = {10, 0}, .density = 3, .fixed_angle = true);
    lab_impulse(lab, BODY, (Vec2){0, 6}, (Vec2){1, 0});
    lab_impulse(lab, OTHER, (Vec2){0, 6}, (Vec2){11, 0});
    lab_run(lab, 1);
    double moment = 6 * (2 * 2 + 1 * 1) / 12.0;
    assert_vec_near(lab_get(lab, BODY).vel, 0, 1, 1e-5);
    assert_near(lab_get(lab, BODY).spin, 6 / moment, 1e-5);
    assert_vec_near(lab_get(lab, OTHER).vel, 0, 1, 1e-5);
    assert_near(lab_get(lab, OTHER).angle, 0, 0);
}

// Three unit squares in an L have mass 3, their centre at (5/6, 5/6), and a moment of 11/6.
static void check_the_mass_of_an_l(Lab *lab, ShapeDef shape) {
    Vec2 centre = {5.0 / 6, 5.0 / 6};
    lab_dynamic(lab, BODY, shape, .density = 1);
    lab_impulse(lab, BODY, (Vec2){3, 0}, (Vec2){0, 0});
    lab_run(lab, 1);
    assert_near(lab_get(lab, BODY).spin, 3 * centre.y / (11.0 / 6), 1e-4);
    assert_vec_near(lab_point(lab, BODY, centre), centre.x + 1, centre.y, 1e-4);
}

LAB_TEST(a_concave_body_turns_about_its_centre_of_mass) {
    const Vec2 outline[] = {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
    check_the_mass_of_an_l(lab, shape_through(SHAPE_POLYGON, outline));
}

LAB_TEST(a_compound_body_turns_about_its_centre_of_mass) {
    const ShapeChild parts[] = {{box(1, 2), {1, 0.5}, .angle = PI / 2},
                                {box(1, 1), {0.5, 1.5}, .angle = 0}};
    check_the_mass_of_an_l(lab, (ShapeDef){.kind = SHAPE_COMPOUND, .children = parts, .count = 2});
}

LAB_TEST(a_resting_contact_carries_the_weight) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    lab_dynamic(lab, BODY, box(2, 1), .pos = {0, 1.5}, .density = 3, .friction = 0.6);
    lab_run(lab, 3);
    assert_vec_near(lab_get(lab, BODY).pos, 0, 0.5, 0.01);
    assert_int_equal(lab->begins[BODY], 1);
    ReportDetail contact = lab_report(lab, FLOOR, BODY, PHASE_STAY);
    assert_true(contact.has_impulse);
    assert_near(contact.impulse * lab->setting.rate, 6 * GRAVITY, 0.6);
}

LAB_TEST(friction_is_the_geometric_mean) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.9);
    lab_dynamic(lab, BODY, box(1, 0.5), .pos = {0, 0.25}, .vel = {6, 0}, .friction = 0.1);
    lab_run(lab, 3);
    assert_near(lab_get(lab, BODY).pos.x, 6 * 6 / (2 * 0.3 * GRAVITY), 0.06);
}

// Rests a body 0.5 from its centre to its underside on a slope that falls towards -x.
static void place_on_incline(Lab *lab, double slope, ShapeDef shape, double friction) {
    Vec2 up = {-sin(slope), cos(slope)};
    lab_gravity(lab, GRAVITY);
    lab_static(lab, FLOOR, box(200, 2), .pos = vec_scale(up, -1.5), .angle = slope,
               .friction = friction);
    lab_dynamic(lab, BODY, shape, .angle = slope, .friction = friction);
}

LAB_TEST(a_box_holds_just_under_the_friction_angle) {
    place_on_incline(lab, atan(0.5) - 0.01, box(2, 1), 0.5);
    lab_run(lab, 5);
    assert_vec_near(lab_get(lab, BODY).pos, 0, 0, 0.01);
    assert_vec_near(lab_get(lab, BODY).vel, 0, 0, 1e-3);
}

LAB_TEST(a_box_slides_just_over_the_friction_angle) {
    double slope = atan(0.5) + 0.01;
    place_on_incline(lab, slope, box(2, 1), 0.5);
    lab_run(lab, 5);
    double speed = 5 * GRAVITY * (sin(slope) - 0.5 * cos(slope));
    assert_near(vec_length(lab_get(lab, BODY).vel), speed, 0.03 * speed);
}

LAB_TEST(a_disc_rolls_down_at_two_thirds_of_a_slide) {
    place_on_incline(lab, 0.3, ball(0.5), 0.8);
    lab_run(lab, 3);
    double speed = 3 * GRAVITY * sin(0.3) * 2 / 3;
    assert_near(vec_length(lab_get(lab, BODY).vel), speed, 0.01 * speed);
    assert_near(lab_get(lab, BODY).spin, speed / 0.5, 0.02 * speed);
    assert_int_equal(lab->begins[BODY], 1);
}

LAB_TEST(a_skidding_disc_rolls_on_at_two_thirds_of_its_speed) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.5);
    lab_dynamic(lab, BODY, ball(0.5), .pos = {0, 0.5}, .vel = {9, 0}, .friction = 0.5);
    lab_run(lab, 5);
    assert_vec_near(lab_get(lab, BODY).vel, 6, 0, 0.03);
    assert_near(lab_get(lab, BODY).spin, -12, 0.06);
    assert_near(lab_get(lab, BODY).pos.y, 0.5, 0.01);
}

// A mass of 1 meets a still mass of 3 head on, slowly and then too fast for a tick to see.
static void check_impact(Lab *lab, double restitution) {
    const double speeds[] = {1, 4, 30, 700};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        double speed = speeds[i];
        lab_dynamic(lab, BODY, ball(0.5), .vel = {speed, 0}, .restitution = restitution);
        lab_dynamic(lab, OTHER, ball(0.5), .pos = {1 + 0.437 * speed, 0}, .density = 3);
        lab_run(lab, 1);
        assert_near(lab_get(lab, BODY).vel.x, speed * (1 - 3 * restitution) / 4, 0.01 * speed);
        assert_near(lab_get(lab, OTHER).vel.x, speed * (1 + restitution) / 4, 0.01 * speed);
        assert_int_equal(lab->begins[BODY], i + 1);
        lab_remove(lab, BODY);
        lab_remove(lab, OTHER);
    }
}

LAB_TEST(an_elastic_impact_keeps_the_energy) {
    check_impact(lab, 1);
}

LAB_TEST(an_inelastic_impact_leaves_one_speed) {
    check_impact(lab, 0);
}

LAB_TEST(restitution_may_exceed_one) {
    check_impact(lab, 1.5);
}

// The highest that the body gets in the next `seconds`.
static double peak_height(Lab *lab, double seconds) {
    double peak = -INFINITY;
    for (int i = lab_ticks_in(lab, seconds); i > 0; i--) {
        lab_tick(lab);
        peak = real_max(peak, lab_get(lab, BODY).pos.y);
    }
    return peak;
}

LAB_TEST(a_bounce_rises_by_the_square_of_restitution_and_dies_away) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0);
    lab_dynamic(lab, BODY, ball(0.5), .pos = {0, 5.3}, .restitution = 0.8);
    lab_run(lab, 1.2);
    assert_near(peak_height(lab, 1) - 0.5, 4.8 * 0.8 * 0.8, 0.15);
    lab_run(lab, 10);
    assert_near(peak_height(lab, 1), 0.5, 0.01);
}

LAB_TEST(an_elastic_ball_keeps_its_height) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0);
    lab_dynamic(lab, BODY, ball(0.5), .pos = {0, 5.3}, .restitution = 1);
    lab_run(lab, 20);
    assert_near(peak_height(lab, 2), 5.3, 0.5);
}

LAB_TEST(an_elastic_ball_keeps_its_energy_over_many_low_bounces) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, 1, 0);
    lab_dynamic(lab, 2, ball(0.5), .pos = {0, 1.5}, .restitution = 1);
    lab_run(lab, 20);
    Thing now = lab_get(lab, 2);
    assert_near(now.pos.y + now.vel.y * now.vel.y / (2 * GRAVITY), 1.5, 0.05);
}

LAB_TEST(a_nearly_elastic_ball_comes_to_rest) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, 1, 0);
    lab_dynamic(lab, 2, ball(0.5), .pos = {0, 2}, .restitution = 0.95);
    lab_run(lab, 25);
    assert_vec_near(lab_get(lab, 2).vel, 0, 0, 1e-3);
}

LAB_TEST(a_box_that_lands_flat_bounces_straight) {
    lab_floor(lab, FLOOR, 0);
    lab_dynamic(lab, BODY, box(1, 1), .pos = {0, 1.53}, .vel = {0, -3}, .restitution = 1);
    lab_run(lab, 1);
    assert_vec_near(lab_get(lab, BODY).vel, 0, 3, 0.06);
    assert_near(lab_get(lab, BODY).spin, 0, 0.06);
}

typedef struct Momentum {
    Vec2 linear;
    double angular;
} Momentum;

// Of unit squares whose density is their id.
static Momentum momentum_of_squares(const Lab *lab, uint32_t count) {
    Momentum sum = {0};
    for (uint32_t id = 1; id <= count; id++) {
        Thing square = lab_get(lab, id);
        sum.linear = vec_add_scaled(sum.linear, square.vel, id);
        sum.angular += id * (vec_cross(square.pos, square.vel) + square.spin / 6);
    }
    return sum;
}

LAB_TEST(a_crash_keeps_linear_and_angular_momentum) {
    const uint32_t count = 6;
    for (uint32_t id = 1; id <= count; id++) {
        Vec2 out = {cos(id), sin(id)};
        lab_dynamic(lab, id, box(1, 1), .pos = vec_scale(out, 3), .angle = id, .spin = 1,
                    .vel = vec_add_scaled(vec_scale(out, -4), vec_perp(out), 0.5), .density = id,
                    .friction = 0.5, .restitution = 0.4);
    }
    Momentum before = momentum_of_squares(lab, count);
    lab_run(lab, 2);
    Momentum after = momentum_of_squares(lab, count);
    for (uint32_t id = 1; id <= count; id++)
        assert_true(lab->begins[id] > 0);
    assert_vec_near(after.linear, before.linear.x, before.linear.y, 1e-3);
    assert_near(after.angular, before.angular, 0.03 * before.angular);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_projectile_follows_its_parabola),
        IN_EVERY_SETTING(damping_slows_exponentially),
        IN_EVERY_SETTING(speed_is_capped_only_on_request),
        IN_EVERY_SETTING(a_force_lasts_one_tick),
        IN_EVERY_SETTING(an_impulse_off_centre_spins_unless_the_angle_is_fixed),
        IN_EVERY_SETTING(a_concave_body_turns_about_its_centre_of_mass),
        IN_EVERY_SETTING(a_compound_body_turns_about_its_centre_of_mass),
        IN_EVERY_SETTING(a_resting_contact_carries_the_weight),
        IN_EVERY_SETTING(friction_is_the_geometric_mean),
        IN_EVERY_SETTING(a_box_holds_just_under_the_friction_angle),
        IN_EVERY_SETTING(a_box_slides_just_over_the_friction_angle),
        IN_EVERY_SETTING(a_disc_rolls_down_at_two_thirds_of_a_slide),
        IN_EVERY_SETTING(a_skidding_disc_rolls_on_at_two_thirds_of_its_speed),
        IN_EVERY_SETTING(an_elastic_impact_keeps_the_energy),
        IN_EVERY_SETTING(an_inelastic_impact_leaves_one_speed),
        IN_EVERY_SETTING(restitution_may_exceed_one),
        IN_EVERY_SETTING(a_bounce_rises_by_the_square_of_restitution_and_dies_away),
        IN_EVERY_SETTING(an_elastic_ball_keeps_its_height),
        IN_EVERY_SETTING(an_elastic_ball_keeps_its_energy_over_many_low_bounces),
        IN_EVERY_SETTING(a_nearly_elastic_ball_comes_to_rest),
        IN_EVERY_SETTING(a_box_that_lands_flat_bounces_straight),
        IN_EVERY_SETTING(a_crash_keeps_linear_and_angular_momentum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
