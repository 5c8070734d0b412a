// Blows with no gravity, where textbooks give the answer.
#include "dynamics/bodies/bodies.h"

static const double SPEEDS[] = {0.01, 1, 10, 100, 1e4};

static void remove_all(Lab *lab, uint32_t count) {
    for (uint32_t id = 1; id <= count; id++)
        lab_remove(lab, id);
}

// Every blow here starts from this far off, and is over when the striker could have gone 3 times as
// far, or a few ticks after that.
#define RUN_UP 0.03

static void run_blow(Lab *lab, double speed) {
    lab_run(lab, 3 * RUN_UP / speed + 0.2);
}

LAB_TEST(the_slowest_bounce_still_bounces) {
    since_rules(2);
    lab_floor(lab, 2, 0);
    for (size_t i = 0; i < COUNT_OF(SPEEDS); i++) {
        for (int halves = 1; halves <= 2; halves++) {
            lab_dynamic(lab, 1, ball(0.5), .pos = {0, 0.5 + RUN_UP}, .vel = {5, -SPEEDS[i]},
                        .restitution = halves / 2.0);
            run_blow(lab, SPEEDS[i]);
            assert_vec_near(lab_get(lab, 1).vel, 5, SPEEDS[i] * halves / 2, 0.001 * SPEEDS[i]);
            lab_remove(lab, 1);
        }
    }
}

LAB_TEST(a_row_of_touching_balls_passes_a_blow_along) {
    since_rules(2);
    for (size_t i = 0; i < COUNT_OF(SPEEDS); i++) {
        lab_dynamic(lab, 1, ball(0.5), .pos = {1 - RUN_UP, 0}, .vel = {SPEEDS[i], 0},
                    .restitution = 1);
        for (uint32_t id = 2; id <= 6; id++)
            lab_dynamic(lab, id, ball(0.5), .pos = {id, 0}, .restitution = 1);
        run_blow(lab, SPEEDS[i]);
        // The striker may sink in before the blow, and parting from it stirs the row.
        for (uint32_t id = 1; id <= 6; id++)
            assert_vec_near(lab_get(lab, id).vel, id == 6 ? SPEEDS[i] : 0, 0, 0.05 * SPEEDS[i]);
        remove_all(lab, 6);
    }
}

// Each of the two leaves at 30 degrees with 2/5 of sqrt(3) of the speed, and the striker comes back
// with 1/5.
LAB_TEST(a_ball_parts_two_others_evenly) {
    since_rules(2);
    const double speeds[] = {0.01, 0.3, 1, 20, 300};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        double speed = speeds[i];
        lab_dynamic(lab, 1, ball(0.5), .pos = {-sqrt(0.75) - RUN_UP, 0}, .vel = {speed, 0},
                    .restitution = 1);
        lab_dynamic(lab, 2, ball(0.5), .pos = {0, 0.5}, .restitution = 1);
        lab_dynamic(lab, 3, ball(0.5), .pos = {0, -0.5}, .restitution = 1);
        run_blow(lab, speed);
        assert_vec_near(lab_get(lab, 1).vel, -0.2 * speed, 0, 0.02 * speed);
        assert_vec_near(lab_get(lab, 2).vel, 0.6 * speed, sqrt(0.12) * speed, 0.02 * speed);
        assert_vec_near(lab_get(lab, 3).vel, 0.6 * speed, -sqrt(0.12) * speed, 0.02 * speed);
        remove_all(lab, 3);
    }
}

// The plank has 10 tonnes, and all the balls together less than one kilogram.
LAB_TEST(a_heavy_plank_is_not_held_up_by_gravel) {
    since_rules(2);
    const double speeds[] = {30, 600, 1e4};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        lab_dynamic(lab, 1, box(0.5, 20), .vel = {speeds[i], 0}, .density = 1000);
        for (uint32_t id = 2; id <= 41; id++)
            lab_dynamic(lab, id, ball(0.05), .pos = {1 + id * 0.05, id * 0.4 - 8.6});
        lab_run(lab, 0.2);
        assert_near(lab_get(lab, 1).pos.x, 0.2 * speeds[i], 0.002 * speeds[i]);
        for (uint32_t id = 2; id <= 41; id++)
            assert_true(lab_get(lab, id).pos.x > lab_get(lab, 1).pos.x);
        remove_all(lab, 41);
    }
}

// How fast the second and the last of four balls part, after the second is sent into the third.
static double parting_speed(Lab *lab, double restitution) {
    for (uint32_t id = 1; id <= 4; id++)
        lab_dynamic(lab, id, ball(0.5), .pos = {id, 0}, .restitution = restitution);
    lab_tick(lab);
    lab_set_vel(lab, 2, (Vec2){1, 0});
    lab_run(lab, 0.2);
    double speed = lab_get(lab, 4).vel.x - lab_get(lab, 2).vel.x;
    remove_all(lab, 4);
    return speed;
}

LAB_TEST(a_crowd_leaves_out_only_slight_rebounds) {
    since_rules(2);
    assert_near(parting_speed(lab, 0.2), parting_speed(lab, 0), 1e-6);
    assert_near(parting_speed(lab, 0.6), 0.8 * 0.8 - 0.2 * 0.84, 1e-3);
}

// They close too slowly to be swept, so it is the reader of the begin who finds when they met.
LAB_TEST(two_fast_bodies_that_drift_together_report_when_they_met) {
    double rate = lab->setting.rate;
    lab_dynamic(lab, 1, box(1, 1), .pos = {0, 0}, .vel = {2.2 * rate, 0});
    lab_dynamic(lab, 2, ball(0.5), .pos = {1.15, 0}, .vel = {2 * rate, 0});
    lab_tick(lab);
    for (int reading = 0; reading < 2; reading++) {
        ReportDetail begin = lab_report(lab, 1, 2, PHASE_BEGIN);
        assert_true(begin.has_toi);
        assert_near(begin.toi, 0.75, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_crowd_leaves_out_only_slight_rebounds),
        IN_EVERY_SETTING(two_fast_bodies_that_drift_together_report_when_they_met),
        IN_EVERY_SETTING(the_slowest_bounce_still_bounces),
        IN_EVERY_SETTING(a_row_of_touching_balls_passes_a_blow_along),
        IN_EVERY_SETTING(a_ball_parts_two_others_evenly),
        IN_EVERY_SETTING(a_heavy_plank_is_not_held_up_by_gravel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
