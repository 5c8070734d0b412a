// Settled bodies sleep, and wake for everything that should move them.
#include "dynamics/lab.h"

enum {
    FLOOR = 1,
    BOTTOM,
    MIDDLE,
    TOP,
    BYSTANDER,
    VISITOR,
    FAR_FLOOR,
};

static void assert_stack_asleep(const Lab *lab, bool asleep) {
    for (uint32_t id = BOTTOM; id <= TOP; id++)
        assert_int_equal(lab_asleep(lab, id), asleep);
}

// Three boxes on a floor, and a bystander on a floor of its own, all asleep.
static void settle(Lab *lab, SpriteType floor_type) {
    lab_gravity(lab, GRAVITY);
    lab_add(lab, FLOOR, floor_type, box(20, 2), (Thing){.pos = {0, -1}, .friction = 0.6});
    lab_static(lab, FAR_FLOOR, box(20, 2), .pos = {50, -1}, .friction = 0.6);
    for (uint32_t id = BOTTOM; id <= TOP; id++)
        lab_dynamic(lab, id, box(1, 1), .pos = {0, 0.55 + 1.05 * (id - BOTTOM)}, .friction = 0.6);
    lab_dynamic(lab, BYSTANDER, box(1, 1), .pos = {50, 0.5}, .friction = 0.6);
    lab_run(lab, 3);
    assert_stack_asleep(lab, true);
    assert_true(lab_asleep(lab, BYSTANDER));
}

static void assert_top_falls(Lab *lab) {
    lab_run(lab, 0.25);
    assert_near(lab_get(lab, TOP).vel.y, -0.25 * GRAVITY, 0.15);
    assert_true(lab_asleep(lab, BYSTANDER));
}

LAB_TEST(a_sleeping_stack_keeps_its_place_and_its_contacts) {
    settle(lab, SPRITE_STATIC);
    uint64_t hash = world_hash(lab->world);
    lab_run(lab, 1);
    assert_int_equal(world_hash(lab->world), hash);
    assert_vec_near(lab_get(lab, TOP).pos, 0, 2.5, 0.02);
    assert_vec_near(lab_get(lab, TOP).vel, 0, 0, 0);
    lab_report(lab, MIDDLE, TOP, PHASE_STAY);
}

LAB_TEST(a_touch_wakes_the_stack_which_then_sleeps_again) {
    settle(lab, SPRITE_STATIC);
    lab_dynamic(lab, VISITOR, box(1, 1), .pos = {0, 3.7}, .friction = 0.6);
    lab_run(lab, 0.3);
    assert_stack_asleep(lab, false);
    assert_true(lab_asleep(lab, BYSTANDER));
    lab_run(lab, 3);
    assert_stack_asleep(lab, true);
    assert_near(lab_get(lab, VISITOR).pos.y, 3.5, 0.02);
}

LAB_TEST(a_shot_passes_its_momentum_to_a_sleeper) {
    settle(lab, SPRITE_STATIC);
    lab_dynamic(lab, VISITOR, box(0.5, 0.5), .pos = {-5, 2.5}, .vel = {2000, 0}, .density = 4);
    lab_tick(lab);
    assert_near(lab_get(lab, TOP).vel.x, 1000, 20);
}

LAB_TEST(a_kinematic_sprite_wakes_what_it_pushes) {
    settle(lab, SPRITE_STATIC);
    lab_kinematic(lab, VISITOR, box(1, 0.5), .pos = {-1.1, 0.5}, .vel = {0.2, 0});
    lab_run(lab, 3);
    assert_near(lab_get(lab, BOTTOM).pos.x, 0.5, 0.02);
}

LAB_TEST(a_sensor_wakes_nothing) {
    settle(lab, SPRITE_STATIC);
    lab_kinematic(lab, VISITOR, ball(0.3), .pos = {-1, 0.5}, .vel = {4, 0}, .sensor = true);
    lab_run(lab, 0.25);
    assert_int_equal(lab->begins[VISITOR], 1);
    assert_stack_asleep(lab, true);
}

LAB_TEST(removing_the_floor_wakes_the_stack) {
    settle(lab, SPRITE_STATIC);
    lab_remove(lab, FLOOR);
    assert_top_falls(lab);
}

LAB_TEST(removing_a_box_wakes_those_above) {
    settle(lab, SPRITE_STATIC);
    lab_remove(lab, BOTTOM);
    assert_top_falls(lab);
}

LAB_TEST(teleporting_the_floor_wakes_the_stack) {
    settle(lab, SPRITE_STATIC);
    lab_teleport(lab, FLOOR, (Vec2){0, -30});
    assert_top_falls(lab);
}

LAB_TEST(reshaping_the_floor_wakes_the_stack) {
    settle(lab, SPRITE_STATIC);
    lab_static(lab, FLOOR, ball(0.1), .pos = {0, -1}, .friction = 0.6);
    assert_top_falls(lab);
}

LAB_TEST(a_floor_that_turns_into_a_sensor_drops_the_stack) {
    settle(lab, SPRITE_STATIC);
    lab_static(lab, FLOOR, box(20, 2), .pos = {0, -1}, .sensor = true);
    assert_top_falls(lab);
}

LAB_TEST(a_floor_that_starts_to_creep_takes_the_stack_along) {
    settle(lab, SPRITE_KINEMATIC);
    lab_set_vel(lab, FLOOR, (Vec2){0.01, -0.01});
    lab_run(lab, 10);
    assert_vec_near(lab_get(lab, TOP).pos, 0.1, 2.4, 0.02);
}

LAB_TEST(a_change_of_gravity_wakes_everything) {
    settle(lab, SPRITE_STATIC);
    lab_gravity(lab, -GRAVITY);
    lab_run(lab, 0.5);
    assert_near(lab_get(lab, TOP).vel.y, 0.5 * GRAVITY, 0.15);
    assert_near(lab_get(lab, BYSTANDER).vel.y, 0.5 * GRAVITY, 0.15);
}

LAB_TEST(a_push_or_a_new_velocity_wakes_a_body) {
    settle(lab, SPRITE_STATIC);
    lab_force(lab, TOP, (Vec2){0, 5 * lab->setting.rate});
    lab_set_vel(lab, BYSTANDER, (Vec2){0, 5});
    lab_run(lab, 0.25);
    assert_near(lab_get(lab, TOP).vel.y, 2.5, 0.6);
    assert_near(lab_get(lab, BYSTANDER).vel.y, 2.5, 0.1);
}

static void hang_asleep(Lab *lab) {
    lab_gravity(lab, GRAVITY);
    lab_kinematic(lab, FLOOR, ball(0.1), .pos = {0, 0});
    for (uint32_t id = BOTTOM; id <= TOP; id++) {
        lab_dynamic(lab, id, ball(0.5), .pos = {0, -2.0 * (id - FLOOR)});
        lab_join(lab, .kind = JOINT_DISTANCE, .a = id - 1, .b = id, .length = 2);
    }
    lab_run(lab, 3);
    assert_stack_asleep(lab, true);
}

LAB_TEST(removing_a_joint_wakes_what_hung_from_it) {
    hang_asleep(lab);
    lab_unjoin(lab, BOTTOM);
    lab_run(lab, 1);
    assert_near(lab_get(lab, TOP).vel.y, -GRAVITY, 0.1);
}

LAB_TEST(removing_a_hook_wakes_what_hung_from_it) {
    hang_asleep(lab);
    lab_remove(lab, FLOOR);
    lab_run(lab, 1);
    assert_near(lab_get(lab, TOP).vel.y, -GRAVITY, 0.1);
}

LAB_TEST(a_moving_hook_wakes_what_hangs_from_it) {
    hang_asleep(lab);
    lab_set_vel(lab, FLOOR, (Vec2){0, 0.01});
    lab_run(lab, 10);
    assert_near(lab_get(lab, TOP).pos.y, -5.9, 0.01);
}

LAB_TEST(a_new_motor_wakes_its_body_and_keeps_it_awake) {
    hang_asleep(lab);
    lab_join(lab, .kind = JOINT_DISTANCE, .a = MIDDLE, .b = TOP, .length = 2, .motor_speed = 0.005,
             .motor_max = 100);
    lab_run(lab, 10);
    assert_near(lab_get(lab, TOP).pos.y, -6.05, 0.005);
}

LAB_TEST(a_body_under_faint_gravity_does_not_doze_off_in_the_air) {
    lab_gravity(lab, 0.01);
    lab_dynamic(lab, TOP, ball(1), .pos = {0, 0});
    lab_run(lab, 5);
    assert_near(lab_get(lab, TOP).vel.y, -0.05, 1e-4);
}

// A weighted ball rocks on a loose plank, beside some crates.
static void rock_among_crates(Lab *lab, uint32_t crates) {
    const ShapeChild parts[] = {{ball(0.5), {0, 0}, .angle = 0},
                                {box(0.4, 0.4), {0, -0.2}, .angle = 0}};
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    lab_dynamic(lab, BOTTOM, box(40, 1), .pos = {0, 0.5}, .friction = 0.6);
    lab_dynamic(lab, TOP, ((ShapeDef){.kind = SHAPE_COMPOUND, .children = parts, .count = 2}),
                .pos = {-5, 1.5}, .angle = 0.5, .friction = 0.6);
    for (uint32_t i = 0; i < crates; i++)
        lab_dynamic(lab, 100 + i, box(1, 1), .pos = {1.5 * i, 1.5}, .friction = 0.6);
    lab_run(lab, 15);
}

LAB_TEST(a_ball_gathers_speed_on_a_slight_slope) {
    const double slope = 0.003;
    lab_gravity(lab, GRAVITY);
    lab_static(lab, FLOOR, box(20, 2), .pos = {0, -1}, .angle = -slope, .friction = 0.6);
    lab_dynamic(lab, VISITOR, ball(1), .pos = {0, 1}, .friction = 0.6);
    lab_run(lab, 6);
    assert_near(lab_get(lab, VISITOR).vel.x, 6 * GRAVITY * slope * 2 / 3, 0.01);
}

LAB_TEST(a_rocking_ball_does_not_keep_a_heap_awake) {
    rock_among_crates(lab, 10);
    assert_true(lab_asleep(lab, BOTTOM));
}

LAB_TEST(a_rocking_ball_in_small_company_keeps_rocking) {
    rock_among_crates(lab, 2);
    assert_false(lab_asleep(lab, TOP));
}

// Once stopped, the ball needs less than the usual half second.
LAB_TEST(a_great_heap_sleeps_only_when_its_last_body_pauses) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    lab_dynamic(lab, BOTTOM, box(80, 1), .pos = {0, 0.5}, .friction = 0.6);
    for (uint32_t i = 0; i < 520; i++) {
        uint32_t row = i / 65;
        lab_dynamic(lab, 100 + i, box(1, 0.5), .pos = {1.1 * (i % 65) - 32, 1.25 + 0.5 * row},
                    .friction = 0.6);
    }
    lab_dynamic(lab, TOP, ball(0.5), .pos = {-39, 1.5}, .vel = {1, 0}, .spin = -2, .friction = 0.6);
    lab_run(lab, 3);
    assert_false(lab_asleep(lab, BOTTOM));
    lab_teleport(lab, TOP, (Vec2){-38, 1.5});
    lab_impulse(lab, TOP, (Vec2){-1.5 * PI / 4, 0}, (Vec2){-38, 1.5});
    lab_run(lab, 0.45);
    assert_true(lab_asleep(lab, BOTTOM));
}

LAB_TEST(a_ball_rolls_on_past_a_resting_heap) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, FLOOR, 0.6);
    lab_dynamic(lab, BOTTOM, box(40, 1), .pos = {0, 0.5}, .friction = 0.6);
    lab_dynamic(lab, TOP, ball(0.5), .pos = {-15, 1.5}, .vel = {0.3, 0}, .spin = -0.6,
                .friction = 0.6);
    for (uint32_t i = 0; i < 12; i++)
        lab_dynamic(lab, 100 + i, box(1, 1), .pos = {1.5 * i, 1.5}, .friction = 0.6);
    lab_run(lab, 5);
    assert_near(lab_get(lab, TOP).vel.x, 0.3, 0.01);
}

TEST(nothing_sleeps_where_sleep_is_off) {
    Lab *lab = lab_open((Setting){.rate = 60, .unit = 1}, false);
    lab_dynamic(lab, TOP, ball(1), .pos = {0, 0});
    lab_run(lab, 5);
    assert_false(lab_asleep(lab, TOP));
    lab_close(lab);
}

LAB_TEST(a_slow_pendulum_does_not_fall_asleep_at_its_turn) {
    lab_gravity(lab, GRAVITY);
    lab_static(lab, 1, ball(0.1), .pos = {0, 0});
    lab_dynamic(lab, 2, ball(0.5), .pos = {0.1, -10});
    lab_join(lab, .kind = JOINT_DISTANCE, .a = 1, .b = 2, .length = vec_length((Vec2){0.1, 10}));
    lab_run(lab, 7);
    assert_false(lab_asleep(lab, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SLEEP(a_sleeping_stack_keeps_its_place_and_its_contacts),
        WITH_SLEEP(a_touch_wakes_the_stack_which_then_sleeps_again),
        WITH_SLEEP(a_shot_passes_its_momentum_to_a_sleeper),
        WITH_SLEEP(a_kinematic_sprite_wakes_what_it_pushes),
        WITH_SLEEP(a_sensor_wakes_nothing),
        WITH_SLEEP(removing_the_floor_wakes_the_stack),
        WITH_SLEEP(removing_a_box_wakes_those_above),
        WITH_SLEEP(teleporting_the_floor_wakes_the_stack),
        WITH_SLEEP(reshaping_the_floor_wakes_the_stack),
        WITH_SLEEP(a_floor_that_turns_into_a_sensor_drops_the_stack),
        WITH_SLEEP(a_floor_that_starts_to_creep_takes_the_stack_along),
        WITH_SLEEP(a_change_of_gravity_wakes_everything),
        WITH_SLEEP(a_push_or_a_new_velocity_wakes_a_body),
        WITH_SLEEP(removing_a_joint_wakes_what_hung_from_it),
        WITH_SLEEP(removing_a_hook_wakes_what_hung_from_it),
        WITH_SLEEP(a_moving_hook_wakes_what_hangs_from_it),
        WITH_SLEEP(a_new_motor_wakes_its_body_and_keeps_it_awake),
        WITH_SLEEP(a_body_under_faint_gravity_does_not_doze_off_in_the_air),
        WITH_SLEEP(a_ball_gathers_speed_on_a_slight_slope),
        WITH_SLEEP(a_rocking_ball_does_not_keep_a_heap_awake),
        WITH_SLEEP(a_rocking_ball_in_small_company_keeps_rocking),
        WITH_SLEEP(a_ball_rolls_on_past_a_resting_heap),
        WITH_SLEEP(a_great_heap_sleeps_only_when_its_last_body_pauses),
        cmocka_unit_test(nothing_sleeps_where_sleep_is_off),
        WITH_SLEEP(a_slow_pendulum_does_not_fall_asleep_at_its_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
