// Nothing is pressed through a solid, and max_speed holds before anything feels a speed.
#include "dynamics/bodies/bodies.h"
#include "geometry/trig.h"
#include "support/random.h"

enum {
    BODY = 1,
    PUSHER,
    FIRST_WALL,
    TICKS = 30,
};

// Each encloses the square from -3 to 3. The wedge goes on to a sharp corner at x = 12.
typedef enum Pen {
    THIN_WALLS,
    BARE_LINES,
    CHAIN,
    WEDGE,
    TILES,
    PENS,
} Pen;

static const Vec2 LINE[] = {{0, -3}, {0, 3}};
static const Vec2 SQUARE[] = {{-3, -3}, {0, -3}, {3, -3}, {3, 0},  {3, 3},
                              {0, 3},   {-3, 3}, {-3, 0}, {-3, -3}};

static void add_pen(Lab *lab, Pen pen, double friction) {
    const Vec2 wedge[] = {{-3, -3}, {3, -3}, {12, 0}, {3, 3}, {-3, 3}, {-3, -3}};
    const ShapeDef tiles = {.kind = SHAPE_TILES,
                            .tiles = "#####"
                                     "#...#"
                                     "#...#"
                                     "#...#"
                                     "#####",
                            .count = 5,
                            .columns = 5,
                            .size = {2, 2}};
    if (pen == CHAIN)
        lab_static(lab, FIRST_WALL, shape_through(SHAPE_CHAIN, SQUARE), .friction = friction);
    if (pen == WEDGE)
        lab_static(lab, FIRST_WALL, shape_through(SHAPE_CHAIN, wedge), .friction = friction);
    if (pen == TILES)
        lab_static(lab, FIRST_WALL, tiles, .pos = {-5, -5}, .friction = friction);
    for (uint32_t side = 0; side < 4 && (pen == THIN_WALLS || pen == BARE_LINES); side++)
        lab_static(lab, FIRST_WALL + side,
                   pen == THIN_WALLS ? box(0.01, 6) : shape_through(SHAPE_CHAIN, LINE),
                   .pos = rot_apply(rot_of(side * PI / 2), (Vec2){3, 0}), .angle = side * PI / 2,
                   .friction = friction);
}

static bool is_inside(Pen pen, Vec2 point) {
    return fabs(point.y) < 3 && point.x > -3 &&
           point.x < (pen == WEDGE ? 12 - 3 * fabs(point.y) : 3);
}

typedef struct Press {
    double angle, force, speed;
    Vec2 direction;
} Press;

// Called before each tick.
typedef void Pusher(Lab *lab, const Press *press, int tick);

static void press_once(Pusher *pusher, Pen pen, uint32_t shape, Random *random) {
    // At a wall, into a corner, or anywhere.
    const double angles[] = {0, PI / 4, random_between(random, -PI, PI)};
    const double forces[] = {1e3, 1e5, 1e7, 1e9};
    Press press = {.angle = angles[random_below(random, COUNT_OF(angles))]};
    press.force = forces[random_below(random, COUNT_OF(forces))];
    press.speed = random_between(random, 5, 100);
    press.direction = rot_apply(rot_of(press.angle), (Vec2){1, 0});
    Thing body = {.pos = vec_scale(press.direction, 1.8), .angle = random_between(random, -3, 3)};
    body.friction = 0.6 * random_below(random, 2);
    body.restitution = 0.8 * random_below(random, 2);

    Lab *lab = open_plain_lab(false);
    add_pen(lab, pen, body.friction);
    lab_add(lab, BODY, SPRITE_DYNAMIC, body_shape(shape), body);
    for (int tick = 0; tick < TICKS; tick++) {
        pusher(lab, &press, tick);
        lab_tick(lab);
        if (!is_inside(pen, centre_of_mass(lab, BODY)))
            fail_msg("shape %u has left pen %d in tick %d", shape, pen, tick);
    }
    lab_close(lab);
}

static void press_every_shape_in_every_pen(Pusher *pusher) {
    Random random = {.seed = 1};
    for (Pen pen = 0; pen < PENS; pen++)
        for (uint32_t shape = 0; shape < BODY_SHAPES; shape++)
            press_once(pusher, pen, shape, &random);
}

#define PRESS_TEST(name)                                                                           \
    static Pusher name##_by;                                                                       \
    TEST(name) {                                                                                   \
        press_every_shape_in_every_pen(name##_by);                                                 \
    }                                                                                              \
    static void name##_by(Lab *lab, const Press *press, int tick __attribute__((unused)))

PRESS_TEST(a_force_presses_nothing_through) {
    lab_force(lab, BODY, vec_scale(press->direction, press->force));
}

PRESS_TEST(a_force_that_turns_presses_nothing_through) {
    lab_force(lab, BODY, rot_apply(rot_of(tick / 10.0), vec_scale(press->direction, press->force)));
}

PRESS_TEST(blows_off_centre_drive_nothing_through) {
    lab_impulse(lab, BODY, vec_scale(press->direction, press->force / 1000),
                vec_add(centre_of_mass(lab, BODY), vec_perp(press->direction)));
}

PRESS_TEST(a_heavy_body_presses_nothing_through) {
    if (tick == 0)
        lab_dynamic(lab, PUSHER, box(1.5, 1.5), .angle = press->angle,
                    .density = press->force / 100, .friction = 0.6);
    lab_force(lab, PUSHER, vec_scale(press->direction, press->force));
}

PRESS_TEST(a_kinematic_crusher_presses_nothing_through) {
    if (tick == 0)
        lab_kinematic(lab, PUSHER, box(1, 20), .angle = press->angle,
                      .vel = vec_scale(press->direction, press->speed), .friction = 0.6);
}

static void add_hook_outside(Lab *lab, const Press *press) {
    lab_static(lab, PUSHER, ball(0.1), .pos = vec_scale(press->direction, 20), .sensor = true);
}

PRESS_TEST(a_winch_pulls_nothing_through) {
    if (tick > 0)
        return;
    add_hook_outside(lab, press);
    lab_join(lab, .kind = JOINT_DISTANCE, .a = PUSHER, .b = BODY, .motor_speed = -press->speed,
             .motor_max = press->force);
}

PRESS_TEST(a_weld_pulls_nothing_through) {
    if (tick > 0)
        return;
    add_hook_outside(lab, press);
    lab_join(lab, .kind = JOINT_WELD, .a = PUSHER, .b = BODY);
}

TEST(a_force_presses_nothing_out_of_a_pen_that_moves) {
    const double speeds[] = {-300, -5, 5};
    const double forces[] = {1e3, 1e6, 1e9};
    for (uint32_t i = 0; i < BODY_SHAPES * 9; i++) {
        Lab *lab = open_plain_lab(false);
        lab_kinematic(lab, PUSHER, shape_through(SHAPE_CHAIN, SQUARE), .vel = {speeds[i % 3], 0},
                      .friction = 0.6);
        lab_dynamic(lab, BODY, body_shape(i / 9), .pos = {2, 0}, .angle = i, .friction = 0.6);
        for (int tick = 0; tick < TICKS; tick++) {
            lab_force(lab, BODY, (Vec2){forces[i % 9 / 3], 0});
            lab_tick(lab);
            if (!is_inside(CHAIN, vec_sub(centre_of_mass(lab, BODY), lab_get(lab, PUSHER).pos)))
                fail_msg("case %u is out in tick %d", i, tick);
        }
        lab_close(lab);
    }
}

// The capped ball touches a free one. An elastic blow from what is far heavier doubles a speed.
static void assert_neighbour_feels_the_cap(Lab *lab) {
    for (int tick = 0; tick < 3; tick++) {
        lab_tick(lab);
        assert_true(lab_get(lab, BODY).pos.x <= 1.001 * 50 * (tick + 1) / lab->setting.rate);
        assert_true(vec_length(lab_get(lab, PUSHER).vel) <= 2.001 * 50);
    }
    assert_true(lab_get(lab, PUSHER).vel.x > 25);
}

static void add_capped_ball_and_neighbour(Lab *lab) {
    since_rules(2);
    lab_dynamic(lab, BODY, ball(0.5), .max_speed = 50, .restitution = 1);
    lab_dynamic(lab, PUSHER, ball(0.5), .pos = {1, 0});
}

LAB_TEST(max_speed_caps_a_velocity_before_a_neighbour_feels_it) {
    add_capped_ball_and_neighbour(lab);
    lab_set_vel(lab, BODY, (Vec2){1e7, 0});
    assert_neighbour_feels_the_cap(lab);
}

LAB_TEST(max_speed_caps_an_impulse_before_a_neighbour_feels_it) {
    add_capped_ball_and_neighbour(lab);
    lab_impulse(lab, BODY, (Vec2){1e6, 0}, (Vec2){0, 0});
    assert_neighbour_feels_the_cap(lab);
}

LAB_TEST(max_speed_caps_a_force_before_a_neighbour_feels_it) {
    add_capped_ball_and_neighbour(lab);
    lab_force(lab, BODY, (Vec2){1e7, 0});
    assert_neighbour_feels_the_cap(lab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_force_presses_nothing_through),
        cmocka_unit_test(a_force_that_turns_presses_nothing_through),
        cmocka_unit_test(blows_off_centre_drive_nothing_through),
        cmocka_unit_test(a_heavy_body_presses_nothing_through),
        cmocka_unit_test(a_kinematic_crusher_presses_nothing_through),
        cmocka_unit_test(a_winch_pulls_nothing_through),
        cmocka_unit_test(a_weld_pulls_nothing_through),
        cmocka_unit_test(a_force_presses_nothing_out_of_a_pen_that_moves),
        IN_EVERY_SETTING(max_speed_caps_a_velocity_before_a_neighbour_feels_it),
        IN_EVERY_SETTING(max_speed_caps_an_impulse_before_a_neighbour_feels_it),
        IN_EVERY_SETTING(max_speed_caps_a_force_before_a_neighbour_feels_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
