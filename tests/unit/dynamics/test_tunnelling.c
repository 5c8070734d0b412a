// Nothing passes through a solid, however fast either of them moves.
#include "dynamics/lab.h"
#include "support/random.h"

enum {
    WALL = 1,
    SHOT,
    OTHER,
    SHOTS = 60,
};

static const Vec2 UPRIGHT_LINE[] = {{0, -500}, {0, 500}};
static const Vec2 SHORT_LINE[] = {{-0.2, 0}, {0.2, 0}};
static const Vec2 DART[] = {{0.3, 0}, {-0.2, 0.2}, {-0.1, 0}, {-0.2, -0.2}};

static ShapeDef shot_shape(int number) {
    const ShapeDef shapes[] = {ball(0.1), box(0.4, 0.1), capsule(SHORT_LINE, 0.05),
                               shape_through(SHAPE_POLYGON, DART)};
    return shapes[number % COUNT_OF(shapes)];
}

// Fires spinning shots of all shapes at a wall along x = 0, at 10 to 20,000 m/s.
static void check_shots_stay_out(Lab *lab, SpriteType type, ShapeDef wall) {
    Random random = {.seed = 1};
    lab_add(lab, WALL, type, wall, (Thing){.friction = 0.5});
    for (int i = 0; i < SHOTS; i++) {
        double speed = 10 * pow(2, random_between(&random, 0, 11));
        Thing shot = {.friction = 0.5, .restitution = i % 3 * 0.5, .vel.x = speed};
        shot.pos.x = -random_between(&random, 0.5, 1.5);
        shot.vel.y = random_between(&random, -0.05, 0.05) * speed;
        shot.angle = random_between(&random, -3, 3);
        shot.spin = random_between(&random, -50, 50);
        uint32_t begins = lab->begins[SHOT];
        lab_add(lab, SHOT, SPRITE_DYNAMIC, shot_shape(i), shot);
        for (int tick = 0; tick < lab_ticks_in(lab, 0.25); tick++) {
            lab_tick(lab);
            Vec2 pos = lab_get(lab, SHOT).pos;
            if (pos.x > 0 && fabs(pos.y) < UPRIGHT_LINE[1].y)
                fail_msg("shot %d went through at %g m/s", i, speed);
        }
        assert_true(lab->begins[SHOT] > begins);
        lab_remove(lab, SHOT);
    }
}

LAB_TEST(shots_stop_at_a_thin_static_wall) {
    check_shots_stay_out(lab, SPRITE_STATIC, box(0.02, 1000));
}

LAB_TEST(shots_stop_at_a_kinematic_line) {
    check_shots_stay_out(lab, SPRITE_KINEMATIC, shape_through(SHAPE_SEGMENT, UPRIGHT_LINE));
}

LAB_TEST(a_bounce_within_a_tick_is_reported) {
    double speed = 100 * lab->setting.rate;
    lab_static(lab, WALL, box(0.1, 20), .pos = {50.05, 0});
    lab_dynamic(lab, SHOT, ball(1), .vel = {speed, 0}, .restitution = 1);
    lab_tick(lab);
    ReportDetail begin = lab_report(lab, WALL, SHOT, PHASE_BEGIN);
    lab_report(lab, WALL, SHOT, PHASE_END);
    assert_true(begin.has_toi && begin.has_impulse);
    assert_near(begin.toi, 0.49, 0.001);
    assert_near(begin.impulse, 2 * PI * speed, 0.01 * speed);
    assert_near(lab_get(lab, SHOT).vel.x, -speed, 0.001 * speed);
    assert_near(lab_get(lab, SHOT).pos.x, -2, 0.1);
}

LAB_TEST(a_ball_stays_in_a_box_that_it_crosses_many_times_a_tick) {
    const Vec2 corners[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    ShapeDef loop = shape_through(SHAPE_CHAIN, corners);
    loop.loop = true;
    lab_static(lab, WALL, loop, .restitution = 1);
    lab_dynamic(lab, SHOT, ball(0.1), .vel = {9000, 5300});
    for (int tick = 0; tick < 200; tick++) {
        lab_tick(lab);
        assert_vec_near(lab_get(lab, SHOT).pos, 0, 0, 0.92);
    }
    assert_near(vec_length(lab_get(lab, SHOT).vel), hypot(9000, 5300), 100);
}

LAB_TEST(two_fast_bodies_meet_head_on) {
    lab_dynamic(lab, SHOT, ball(0.1), .pos = {-7, 0}, .vel = {3000, 0}, .restitution = 1);
    lab_dynamic(lab, OTHER, ball(0.1), .pos = {4, 0}, .vel = {-5000, 0});
    lab_tick(lab);
    assert_near(lab_get(lab, SHOT).vel.x, -5000, 5);
    assert_near(lab_get(lab, OTHER).vel.x, 3000, 5);
    assert_true(lab_get(lab, SHOT).pos.x < lab_get(lab, OTHER).pos.x);
}

LAB_TEST(two_fast_bodies_meet_where_their_paths_cross) {
    lab_dynamic(lab, SHOT, ball(0.1), .pos = {-5, 0}, .vel = {3000, 0}, .restitution = 1);
    lab_dynamic(lab, OTHER, ball(0.1), .pos = {0, -5}, .vel = {0, 3000});
    lab_tick(lab);
    assert_vec_near(lab_get(lab, SHOT).vel, 0, 3000, 30);
    assert_vec_near(lab_get(lab, OTHER).vel, 3000, 0, 30);
}

LAB_TEST(a_struck_body_does_not_pass_the_wall_behind_it) {
    lab_static(lab, WALL, shape_through(SHAPE_SEGMENT, UPRIGHT_LINE), .pos = {0, 0});
    lab_dynamic(lab, SHOT, ball(0.2), .pos = {-5, 0}, .vel = {2000, 0}, .density = 10);
    lab_dynamic(lab, OTHER, box(0.2, 1), .pos = {-1, 0});
    lab_run(lab, 0.5);
    assert_true(lab_get(lab, OTHER).pos.x < 0);
    assert_true(lab_get(lab, SHOT).pos.x < lab_get(lab, OTHER).pos.x);
}

LAB_TEST(a_fast_kinematic_wall_takes_a_body_with_it) {
    lab_kinematic(lab, WALL, box(0.05, 10), .pos = {-3, 0}, .vel = {2000, 0});
    lab_dynamic(lab, SHOT, ball(0.1), .pos = {0, 0});
    for (int tick = 0; tick < 10; tick++) {
        lab_tick(lab);
        assert_true(lab_get(lab, SHOT).pos.x > lab_get(lab, WALL).pos.x);
    }
    assert_near(lab_get(lab, SHOT).vel.x, 2000, 20);
}

LAB_TEST(a_wall_sent_to_a_far_place_takes_a_body_with_it) {
    lab_kinematic(lab, WALL, box(0.05, 10), .pos = {-3, 0});
    lab_dynamic(lab, SHOT, ball(0.1), .pos = {0, 0});
    lab_send_to(lab, WALL, (Vec2){30, 0});
    lab_tick(lab);
    assert_near(lab_get(lab, WALL).pos.x, 30, 0);
    assert_true(lab_get(lab, SHOT).pos.x > 30);
}

LAB_TEST(a_spinning_blade_strikes_a_ball) {
    lab_kinematic(lab, WALL, box(8, 0.05), .spin = 2 * lab->setting.rate);
    lab_dynamic(lab, SHOT, ball(0.1), .pos = {3 * cos(1), 3 * sin(1)});
    lab_tick(lab);
    assert_near(lab_report(lab, WALL, SHOT, PHASE_BEGIN).toi, (1 - 0.125 / 3) / 2, 0.01);
    assert_true(vec_length(lab_get(lab, SHOT).vel) > 0.95 * 3 * 2 * lab->setting.rate);
}

LAB_TEST(a_spinning_rod_does_not_swing_through_a_peg) {
    lab_static(lab, WALL, ball(0.05), .pos = {3 * cos(1), 3 * sin(1)});
    lab_dynamic(lab, SHOT, box(8, 0.05), .spin = 2 * lab->setting.rate);
    lab_tick(lab);
    lab_report(lab, WALL, SHOT, PHASE_BEGIN);
    assert_true(lab_get(lab, SHOT).spin < 1.5 * lab->setting.rate);
}

LAB_TEST(a_sensor_reports_a_shot_and_lets_it_pass) {
    lab_static(lab, WALL, box(0.02, 10), .pos = {5, 0}, .sensor = true);
    lab_dynamic(lab, SHOT, ball(0.1), .vel = {4000, 0});
    lab_tick(lab);
    assert_int_equal(lab->begins[SHOT], 1);
    assert_near(lab_get(lab, SHOT).vel.x, 4000, 0);
}

// The table is 10 wide and 16 high, with a notch in its top. Its funnel leads past the flippers to
// a kicker, which throws the ball back into play.
static const Vec2 TABLE[] = {{-1, -3}, {1, -3},  {2.4, 0.2}, {5, 2},   {5, 11}, {3, 13},    {1, 13},
                             {0, 11},  {-1, 13}, {-3, 13},   {-5, 11}, {-5, 2}, {-2.4, 0.2}};

enum {
    BALL = 2,
    LEFT_FLIPPER,
    RIGHT_FLIPPER,
    FIRST_BUMPER,
    BUMPERS = 3,
};

static bool on_the_table(Vec2 point) {
    bool inside = false;
    Vec2 from = TABLE[COUNT_OF(TABLE) - 1];
    for (size_t i = 0; i < COUNT_OF(TABLE); from = TABLE[i++]) {
        Vec2 to = TABLE[i];
        if ((from.y > point.y) != (to.y > point.y))
            inside ^= point.x < vec_lerp(from, to, (point.y - from.y) / (to.y - from.y)).x;
    }
    return inside;
}

static void drive_flipper(Lab *lab, uint32_t id, bool raised) {
    double side = id == LEFT_FLIPPER ? 1 : -1;
    // A joint counts from the angle at which it is set, and the limits are to stay where they were.
    double angle = lab_get(lab, id).angle;
    lab_join(lab, .kind = JOINT_REVOLUTE, .a = WALL, .b = id, .anchor_a = {-2.2 * side, 0},
             .anchor_b = {-0.9 * side, 0}, .lower = -0.5 - angle, .upper = 0.5 - angle,
             .motor_speed = side * (raised ? 25 : -10), .motor_max = 5000);
}

static void build_table(Lab *lab) {
    const Vec2 flipper[] = {{-0.9, 0}, {0.9, 0}};
    const Vec2 bumpers[BUMPERS] = {{-2, 8}, {2, 8}, {0, 5.5}};
    ShapeDef outline = shape_through(SHAPE_CHAIN, TABLE);
    outline.loop = true;
    lab_gravity(lab, GRAVITY);
    lab_static(lab, WALL, outline, .friction = 0.1);
    lab_dynamic(lab, BALL, ball(0.2), .pos = {1.3, 10}, .friction = 0.1, .restitution = 0.4);
    lab_dynamic(lab, LEFT_FLIPPER, capsule(flipper, 0.12), .pos = {-1.3, 0}, .density = 5);
    lab_dynamic(lab, RIGHT_FLIPPER, capsule(flipper, 0.12), .pos = {1.3, 0}, .density = 5);
    for (uint32_t i = 0; i < BUMPERS; i++)
        lab_static(lab, FIRST_BUMPER + i, ball(0.7), .pos = bumpers[i], .restitution = 1.5);
}

TEST(a_pinball_stays_on_its_table) {
    Lab *lab = lab_open((Setting){.rate = 60, .unit = 1, .backend = backend_fastest()}, true);
    Random random = {.seed = 7};
    build_table(lab);
    for (int tick = 0; tick < 100000; tick++) {
        if (tick % 15 == 0) {
            drive_flipper(lab, LEFT_FLIPPER, random_below(&random, 2));
            drive_flipper(lab, RIGHT_FLIPPER, random_below(&random, 2));
        }
        lab_tick(lab);
        Vec2 pos = lab_get(lab, BALL).pos;
        if (!on_the_table(pos))
            fail_msg("the ball is at (%g, %g) after tick %d", pos.x, pos.y, tick);
        if (pos.y < -2.5)
            lab_set_vel(lab, BALL, (Vec2){random_between(&random, -40, 40), 150});
    }
    for (uint32_t id = WALL; id < FIRST_BUMPER + BUMPERS; id++)
        assert_true(lab->begins[id] > 100);
    lab_close(lab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(shots_stop_at_a_thin_static_wall),
        IN_EVERY_SETTING(shots_stop_at_a_kinematic_line),
        IN_EVERY_SETTING(a_bounce_within_a_tick_is_reported),
        IN_EVERY_SETTING(a_ball_stays_in_a_box_that_it_crosses_many_times_a_tick),
        IN_EVERY_SETTING(two_fast_bodies_meet_head_on),
        IN_EVERY_SETTING(two_fast_bodies_meet_where_their_paths_cross),
        IN_EVERY_SETTING(a_struck_body_does_not_pass_the_wall_behind_it),
        IN_EVERY_SETTING(a_fast_kinematic_wall_takes_a_body_with_it),
        IN_EVERY_SETTING(a_wall_sent_to_a_far_place_takes_a_body_with_it),
        IN_EVERY_SETTING(a_spinning_blade_strikes_a_ball),
        IN_EVERY_SETTING(a_spinning_rod_does_not_swing_through_a_peg),
        IN_EVERY_SETTING(a_sensor_reports_a_shot_and_lets_it_pass),
        cmocka_unit_test(a_pinball_stays_on_its_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
