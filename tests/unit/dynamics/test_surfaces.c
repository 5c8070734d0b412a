// What bodies slide and stand on: floors with seams, and kinematic platforms.
#include "dynamics/lab.h"
#include "support/random.h"

enum {
    BODY = 1,
    GROUND,
    PIECES = 40,
    TUMBLES = 60,
};

// Slides boxes, a ball and a capsule at several speeds over a floor from x = 0 to PIECES, at y = 0.
static void check_sliding(Lab *lab) {
    const Vec2 upright[] = {{0, -0.15}, {0, 0.15}};
    const ShapeDef shapes[] = {box(0.5, 0.5), box(2.3, 0.5), ball(0.25), capsule(upright, 0.1)};
    const double speeds[] = {0.7, -3.1, 6.1, -17, 33};
    lab_gravity(lab, 4 * GRAVITY);
    for (size_t i = 0; i < COUNT_OF(shapes) * COUNT_OF(speeds); i++) {
        ShapeDef shape = shapes[i % COUNT_OF(shapes)];
        double speed = speeds[i / COUNT_OF(shapes)];
        lab_dynamic(lab, BODY, shape, .pos = {speed > 0 ? 2.4 : PIECES - 2.4, 0.25},
                    .vel = {speed, 0}, .fixed_angle = shape.kind == SHAPE_CAPSULE);
        for (int tick = 0; tick < lab_ticks_in(lab, 1); tick++) {
            lab_tick(lab);
            assert_near(lab_get(lab, BODY).vel.x, speed, 0.005 * fabs(speed));
            assert_near(lab_get(lab, BODY).pos.y, 0.25, 0.01);
        }
        lab_remove(lab, BODY);
    }
}

// Without friction, a level floor cannot change the speed along it, however a body lands.
static void check_tumbling(Lab *lab, double floor_speed) {
    const Vec2 wedge[] = {{-0.4, -0.3}, {0.6, -0.3}, {-0.4, 0.5}};
    const Vec2 upright[] = {{0, -0.2}, {0, 0.2}};
    const ShapeDef shapes[] = {box(1, 1), shape_through(SHAPE_POLYGON, wedge),
                               capsule(upright, 0.3)};
    Random random = {.seed = 1};
    for (size_t i = 0; i < TUMBLES; i++) {
        Thing thrown = {.pos = {random_between(&random, 2, 3), random_between(&random, 0.75, 1.5)}};
        thrown.pos.y += lab_get(lab, GROUND).pos.y;
        thrown.vel.x = random_between(&random, 1, 30);
        thrown.vel.y = random_between(&random, -20, 0) + floor_speed;
        thrown.angle = random_between(&random, -1, 1);
        thrown.spin = random_between(&random, -3, 3);
        lab_add(lab, BODY, SPRITE_DYNAMIC, shapes[i % COUNT_OF(shapes)], thrown);
        lab_run(lab, 0.5);
        assert_near(lab_get(lab, BODY).vel.x, thrown.vel.x, 0.02 * thrown.vel.x);
        assert_true(lab_get(lab, BODY).pos.y > lab_get(lab, GROUND).pos.y);
        lab_remove(lab, BODY);
    }
}

static void add_row(Lab *lab, SpriteType type, Thing thing) {
    lab_gravity(lab, GRAVITY);
    for (uint32_t i = 0; i < PIECES / 2; i++) {
        thing.pos.x = i;
        lab_add(lab, GROUND + i, type, box(1, 0.02), thing);
    }
}

LAB_TEST(nothing_that_tumbles_snags_on_planks_side_by_side) {
    add_row(lab, SPRITE_STATIC, (Thing){0});
    check_tumbling(lab, 0);
}

LAB_TEST(nothing_that_tumbles_snags_on_rising_planks) {
    add_row(lab, SPRITE_KINEMATIC, (Thing){.vel = {0, 2}});
    check_tumbling(lab, 2);
}

LAB_TEST(nothing_that_tumbles_snags_on_a_row_of_ledges) {
    add_row(lab, SPRITE_STATIC, (Thing){.one_way = {0, 1}});
    check_tumbling(lab, 0);
}

LAB_TEST(nothing_snags_on_boxes_side_by_side) {
    for (uint32_t i = 0; i < PIECES; i++)
        lab_static(lab, GROUND + i, box(1, 1), .pos = {i + 0.5, -0.5});
    check_sliding(lab);
}

LAB_TEST(nothing_snags_on_tiles) {
    char tiles[2 * PIECES];
    for (size_t i = 0; i < sizeof tiles; i++)
        tiles[i] = '#';
    ShapeDef map = {
        .kind = SHAPE_TILES, .tiles = tiles, .count = 2, .columns = PIECES, .size = {1, 1}};
    lab_static(lab, GROUND, map, .pos = {0, -2});
    check_sliding(lab);
}

LAB_TEST(nothing_snags_on_a_chain) {
    Vec2 points[PIECES + 1];
    for (int i = 0; i <= PIECES; i++)
        points[i] = (Vec2){i, 0};
    lab_static(lab, GROUND, shape_through(SHAPE_CHAIN, points), .pos = {0, 0});
    check_sliding(lab);
}

// Teeth underneath force cuts that reach the top, between its corners a hair out of line.
LAB_TEST(nothing_snags_on_a_concave_polygon) {
    Vec2 points[PIECES + 1 + PIECES / 2 + 1];
    for (int i = 0; i <= PIECES; i++)
        points[i] = (Vec2){i, i % 2 ? -2 : -0.5};
    for (int i = 0; i <= PIECES / 2; i++)
        points[PIECES + 1 + i] = (Vec2){PIECES - 2 * i, i % 2 * -1e-5};
    lab_static(lab, GROUND, shape_through(SHAPE_POLYGON, points), .pos = {0, 0});
    check_sliding(lab);
}

LAB_TEST(a_real_step_still_stops_a_box) {
    lab_gravity(lab, GRAVITY);
    lab_static(lab, GROUND, box(4, 1), .pos = {-2, -0.5});
    lab_static(lab, GROUND + 1, box(4, 1), .pos = {2, -0.4});
    lab_dynamic(lab, BODY, box(1, 1), .pos = {-2, 0.5}, .vel = {2, 0}, .fixed_angle = true);
    lab_run(lab, 2);
    assert_vec_near(lab_get(lab, BODY).pos, -0.5, 0.5, 0.02);
}

LAB_TEST(a_box_that_lands_across_a_seam_bounces_straight) {
    lab_static(lab, BODY + 1, box(5, 1), .pos = {-2.5, -0.5}, .friction = 0.6);
    lab_static(lab, BODY + 2, box(5, 1), .pos = {2.5, -0.5}, .friction = 0.6);
    const double speeds[] = {3, 200};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        lab_dynamic(lab, BODY, box(1, 1), .pos = {0.2, 1.03}, .vel = {0, -speeds[i]},
                    .friction = 0.6, .restitution = 0.5);
        lab_run(lab, 0.5);
        assert_vec_near(lab_get(lab, BODY).vel, 0, speeds[i] / 2, 0.02);
        lab_remove(lab, BODY);
    }
}

LAB_TEST(a_table_that_is_thrown_down_lands_on_both_legs) {
    const Vec2 table[] = {{-1, 0},  {-0.7, 0}, {-0.7, 0.7}, {0.7, 0.7},
                          {0.7, 0}, {1, 0},    {1, 1},      {-1, 1}};
    lab_floor(lab, GROUND, 0.6);
    lab_dynamic(lab, BODY, shape_through(SHAPE_POLYGON, table), .pos = {0, 2}, .vel = {0, -200},
                .friction = 0.6, .restitution = 0.5);
    lab_run(lab, 0.5);
    assert_vec_near(lab_get(lab, BODY).vel, 0, 100, 0.02);
}

LAB_TEST(a_kinematic_sprite_pushes_and_is_not_pushed) {
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, GROUND + 1, 0.6);
    lab_kinematic(lab, GROUND, box(1, 1), .pos = {-2, 0.6}, .vel = {2, 0});
    lab_dynamic(lab, BODY, box(1, 1), .pos = {0, 0.5}, .density = 1000, .friction = 0.6);
    lab_run(lab, 3);
    assert_vec_near(lab_get(lab, GROUND).pos, 4, 0.6, 1e-6);
    assert_vec_near(lab_get(lab, BODY).pos, 5, 0.5, 0.02);
}

LAB_TEST(a_platform_carries_its_load) {
    lab_gravity(lab, GRAVITY);
    lab_kinematic(lab, GROUND, box(6, 1), .pos = {0, -0.5}, .vel = {2, 1}, .friction = 0.6);
    lab_dynamic(lab, BODY, box(1, 1), .pos = {0, 0.5}, .vel = {0, 1}, .friction = 0.6);
    lab_run(lab, 3);
    double slip = 2 * 2 / (2 * 0.6 * GRAVITY);
    assert_vec_near(lab_get(lab, BODY).vel, 2, 1, 1e-3);
    assert_vec_near(lab_get(lab, BODY).pos, 6 - slip, 3.5, 0.02);
    assert_int_equal(lab->begins[BODY], 1);
}

LAB_TEST(a_platform_that_is_sent_from_place_to_place_carries_its_load) {
    lab_gravity(lab, GRAVITY);
    lab_kinematic(lab, GROUND, box(6, 1), .pos = {0, -0.5}, .friction = 0.6);
    lab_dynamic(lab, BODY, box(1, 1), .pos = {0, 0.5}, .vel = {2, 0}, .friction = 0.6);
    for (int tick = 1; tick <= lab_ticks_in(lab, 3); tick++) {
        lab_send_to(lab, GROUND, (Vec2){2 * tick / lab->setting.rate, -0.5});
        lab_tick(lab);
    }
    assert_vec_near(lab_get(lab, BODY).pos, 6, 0.5, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(nothing_snags_on_boxes_side_by_side),
        IN_EVERY_SETTING(nothing_snags_on_tiles),
        IN_EVERY_SETTING(nothing_that_tumbles_snags_on_planks_side_by_side),
        IN_EVERY_SETTING(nothing_that_tumbles_snags_on_rising_planks),
        IN_EVERY_SETTING(nothing_that_tumbles_snags_on_a_row_of_ledges),
        IN_EVERY_SETTING(nothing_snags_on_a_chain),
        IN_EVERY_SETTING(nothing_snags_on_a_concave_polygon),
        IN_EVERY_SETTING(a_real_step_still_stops_a_box),
        IN_EVERY_SETTING(a_box_that_lands_across_a_seam_bounces_straight),
        IN_EVERY_SETTING(a_table_that_is_thrown_down_lands_on_both_legs),
        IN_EVERY_SETTING(a_kinematic_sprite_pushes_and_is_not_pushed),
        IN_EVERY_SETTING(a_platform_carries_its_load),
        IN_EVERY_SETTING(a_platform_that_is_sent_from_place_to_place_carries_its_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
