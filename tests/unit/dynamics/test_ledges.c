// What one-way ledges let through, and what they hold.
#include "dynamics/lab.h"

enum {
    BODY = 1,
    GROUND,
    PIECES = 40,
};

static void add_ledge(Lab *lab, SpriteType type, double rising_speed) {
    Thing ledge = {.pos = {0, -0.1}, .vel = {0, rising_speed}, .one_way = {0, 1}};
    lab_add(lab, GROUND, type, box(4, 0.2), ledge);
}

LAB_TEST(a_ledge_lets_a_body_up_and_then_holds_it) {
    lab_gravity(lab, GRAVITY);
    add_ledge(lab, SPRITE_STATIC, 0);
    lab_dynamic(lab, BODY, box(1, 1), .pos = {0, -2}, .vel = {0, 9});
    lab_run(lab, 0.8);
    assert_near(lab_get(lab, BODY).vel.y, 1, 1e-3);
    assert_int_equal(lab->begins[BODY], 0);
    lab_run(lab, 2);
    assert_vec_near(lab_get(lab, BODY).pos, 0, 0.5, 0.01);
}

LAB_TEST(a_body_that_gets_only_partly_through_a_ledge_falls_back) {
    lab_gravity(lab, GRAVITY);
    add_ledge(lab, SPRITE_STATIC, 0);
    lab_dynamic(lab, BODY, box(1, 1), .pos = {0, -2}, .vel = {0, 6.7});
    lab_run(lab, 2);
    assert_near(lab_get(lab, BODY).vel.y, 6.7 - 2 * GRAVITY, 1e-3);
    assert_int_equal(lab->begins[BODY], 0);
}

LAB_TEST(a_ledge_is_no_wall) {
    add_ledge(lab, SPRITE_STATIC, 0);
    lab_dynamic(lab, BODY, box(1, 1), .pos = {-4, 0.2}, .vel = {4, 0});
    lab_run(lab, 2);
    assert_vec_near(lab_get(lab, BODY).pos, 4, 0.2, 1e-4);
}

LAB_TEST(a_ledge_holds_at_its_very_edge_at_any_speed) {
    const double speeds[] = {0, 5, 40, 3000};
    lab_gravity(lab, GRAVITY);
    add_ledge(lab, SPRITE_STATIC, 0);
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        lab_dynamic(lab, BODY, box(1, 1), .pos = {2.499, 2}, .vel = {0, -speeds[i]},
                    .fixed_angle = true);
        lab_run(lab, 2);
        assert_vec_near(lab_get(lab, BODY).pos, 2.499, 0.5, 0.01);
        lab_remove(lab, BODY);
    }
}

LAB_TEST(a_rising_ledge_picks_a_body_up) {
    const double speeds[] = {1, 8, 200};
    lab_gravity(lab, GRAVITY);
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        add_ledge(lab, SPRITE_KINEMATIC, speeds[i]);
        lab_dynamic(lab, BODY, box(1, 1), .pos = {0, 2});
        lab_run(lab, 2);
        assert_vec_near(lab_get(lab, BODY).pos, 0, 2 * speeds[i] + 0.5, 0.02);
        lab_remove(lab, BODY);
        lab_remove(lab, GROUND);
    }
}

LAB_TEST(a_box_slides_along_a_row_of_ledges) {
    lab_gravity(lab, GRAVITY);
    for (uint32_t i = 0; i < 20; i++)
        lab_static(lab, BODY + 1 + i, box(1, 0.2), .pos = {i, -0.1}, .one_way = {0, 1});
    const double speeds[] = {1.3, 13};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        lab_dynamic(lab, BODY, box(0.8, 0.8), .pos = {0, 0.4}, .vel = {speeds[i], 0});
        lab_run(lab, 1);
        assert_vec_near(lab_get(lab, BODY).pos, speeds[i], 0.4, 0.02);
        lab_remove(lab, BODY);
    }
}

LAB_TEST(a_box_that_lands_while_sliding_stays_on_a_row_of_ledges) {
    lab_gravity(lab, GRAVITY);
    for (uint32_t i = 0; i < 20; i++)
        lab_static(lab, BODY + 1 + i, box(1, 0.2), .pos = {i, -0.1}, .one_way = {0, 1});
    for (int i = 0; i < 40; i++) {
        lab_dynamic(lab, BODY, box(0.8, 0.8), .pos = {0.13 * i, 0.5 + 0.03 * i}, .vel = {6, -3},
                    .fixed_angle = true);
        lab_run(lab, 1);
        assert_vec_near(lab_get(lab, BODY).pos, 0.13 * i + 6, 0.4, 0.02);
        lab_remove(lab, BODY);
    }
}

static void check_gliding(Lab *lab) {
    const Vec2 boot[] = {{-0.5, 0}, {0.5, 0}, {0.5, 0.5}, {0, 0.5}, {0, 1}, {-0.5, 1}};
    const Vec2 crate[] = {{-0.4, 0}, {0.4, 0}, {0.4, 0.8}, {-0.4, 0.8}};
    const ShapeDef shapes[] = {shape_through(SHAPE_POLYGON, boot),
                               shape_through(SHAPE_POLYGON, crate)};
    const double speeds[] = {4.3, 13, 31};
    lab_gravity(lab, GRAVITY);
    for (size_t i = 0; i < COUNT_OF(shapes) * COUNT_OF(speeds); i++) {
        double speed = speeds[i / COUNT_OF(shapes)];
        lab_dynamic(lab, BODY, shapes[i % COUNT_OF(shapes)], .pos = {0.7, 0.001},
                    .vel = {speed, 0});
        lab_run(lab, 1);
        assert_vec_near(lab_get(lab, BODY).pos, 0.7 + speed, 0, 0.02);
        lab_remove(lab, BODY);
    }
}

LAB_TEST(a_body_loses_no_ground_on_a_row_of_ledges) {
    for (uint32_t i = 0; i < PIECES; i++)
        lab_static(lab, GROUND + i, box(1, 1), .pos = {i, -0.5}, .one_way = {0, 1});
    check_gliding(lab);
}

LAB_TEST(a_body_glides_along_a_ledge_of_many_parts) {
    ShapeChild planks[PIECES];
    for (int i = 0; i < PIECES; i++)
        planks[i] = (ShapeChild){box(1, 1), {i, -0.5}, .angle = 0};
    ShapeDef row = {.kind = SHAPE_COMPOUND, .children = planks, .count = PIECES};
    lab_static(lab, GROUND, row, .one_way = {0, 1});
    check_gliding(lab);
}

static double valley_height(double x) {
    return (x - PIECES / 2.0) * (x - PIECES / 2.0) / 50;
}

LAB_TEST(a_box_stays_in_a_one_way_valley) {
    Vec2 points[PIECES + 1];
    for (int i = 0; i <= PIECES; i++)
        points[i] = (Vec2){i, valley_height(i)};
    lab_gravity(lab, GRAVITY);
    lab_static(lab, GROUND, shape_through(SHAPE_CHAIN, points), .one_way = {0, 1});
    for (int speed = 2; speed <= 12; speed++) {
        lab_dynamic(lab, BODY, box(speed % 2 ? 0.8 : 2, 0.6), .pos = {PIECES / 2.0, 0.4},
                    .vel = {speed, 0});
        lab_run(lab, 2);
        Vec2 pos = lab_get(lab, BODY).pos;
        assert_true(pos.y > valley_height(pos.x));
        lab_remove(lab, BODY);
    }
}

LAB_TEST(a_fast_box_climbs_a_one_way_ramp_that_starts_gently) {
    Vec2 points[PIECES + 1];
    for (int i = 0; i <= PIECES; i++)
        points[i] = (Vec2){i, i < 5 ? 0 : (i - 5) * (i - 5) / 80.0};
    lab_gravity(lab, GRAVITY);
    lab_static(lab, GROUND, shape_through(SHAPE_CHAIN, points), .one_way = {0, 1});
    for (int speed = 32; speed <= 40; speed++) {
        lab_dynamic(lab, BODY, box(0.8, 0.8), .pos = {speed / 10.0, 0.401}, .vel = {speed, 0});
        lab_run(lab, 0.5);
        Vec2 pos = lab_get(lab, BODY).pos;
        assert_true(pos.y > (pos.x - 5) * (pos.x - 5) / 80);
        lab_remove(lab, BODY);
    }
}

LAB_TEST(a_part_that_lies_under_another_is_no_ledge) {
    const ShapeChild storeys[] = {{box(4, 1), {0, -0.5}, .angle = 0},
                                  {box(4, 2), {0, 1}, .angle = 0}};
    ShapeDef tower = {.kind = SHAPE_COMPOUND, .children = storeys, .count = COUNT_OF(storeys)};
    lab_gravity(lab, GRAVITY);
    lab_static(lab, GROUND, tower, .one_way = {0, 1});
    lab_static(lab, GROUND + 1, box(4, 1), .pos = {-4, -0.5});
    lab_dynamic(lab, BODY, box(1, 1), .pos = {-3, 0.5}, .vel = {2, 0}, .fixed_angle = true);
    lab_run(lab, 2);
    assert_true(lab_get(lab, BODY).pos.y < -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_ledge_lets_a_body_up_and_then_holds_it),
        IN_EVERY_SETTING(a_body_that_gets_only_partly_through_a_ledge_falls_back),
        IN_EVERY_SETTING(a_ledge_is_no_wall),
        IN_EVERY_SETTING(a_ledge_holds_at_its_very_edge_at_any_speed),
        IN_EVERY_SETTING(a_rising_ledge_picks_a_body_up),
        IN_EVERY_SETTING(a_box_slides_along_a_row_of_ledges),
        IN_EVERY_SETTING(a_box_that_lands_while_sliding_stays_on_a_row_of_ledges),
        IN_EVERY_SETTING(a_body_loses_no_ground_on_a_row_of_ledges),
        IN_EVERY_SETTING(a_body_glides_along_a_ledge_of_many_parts),
        IN_EVERY_SETTING(a_box_stays_in_a_one_way_valley),
        IN_EVERY_SETTING(a_fast_box_climbs_a_one_way_ramp_that_starts_gently),
        IN_EVERY_SETTING(a_part_that_lies_under_another_is_no_ledge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
