// A world for experiments. A test speaks in metres with y up, and the lab translates to and from
// the world's own units, so that one test can run in every setting.
#pragma once

#include "support/tested_rules.h"
#include "world/query/report.h"

#define GRAVITY 10.0

typedef struct Setting {
    double rate;
    double unit; // the world's lengths in a metre
    bool y_down;
    Backend backend;
} Setting;

enum {
    LAB_IDS = 128, // begins are counted for ids below this
};

typedef struct Lab {
    Setting setting;
    Heap heap;
    World *world;
    uint32_t begins[LAB_IDS]; // of contacts so far, for each sprite
} Lab;

// A sprite's fields. Unlike a client's sprite, it has no friction unless it is given some.
typedef struct Thing {
    Vec2 pos, vel, one_way;
    double angle, spin;
    double friction, restitution, damping, spin_damping;
    double density, gravity_scale, max_speed; // 0 for the default
    bool fixed_angle, sensor;
} Thing;

// It starts with no gravity, and with sleep allowed or not.
Lab *lab_open(Setting setting, bool sleep);
// Fails the test if the world leaked.
void lab_close(Lab *lab);

// Pulls towards -y.
void lab_gravity(Lab *lab, double strength);
// Tiles must be unturned and read the same upside down. Compounds have one level.
void lab_add(Lab *lab, uint32_t id, SpriteType type, ShapeDef shape, Thing thing);
#define lab_static(lab, id, shape, ...) lab_add(lab, id, SPRITE_STATIC, shape, (Thing){__VA_ARGS__})
#define lab_kinematic(lab, id, shape, ...)                                                         \
    lab_add(lab, id, SPRITE_KINEMATIC, shape, (Thing){__VA_ARGS__})
#define lab_dynamic(lab, id, shape, ...)                                                           \
    lab_add(lab, id, SPRITE_DYNAMIC, shape, (Thing){__VA_ARGS__})
// A wide static floor whose top is at y = 0.
void lab_floor(Lab *lab, uint32_t id, double friction);
// Its id is b's unless it has one, and it has the limits, spring or motor whose values are given.
void lab_joint(Lab *lab, Joint joint);
#define lab_join(lab, ...) lab_joint(lab, (Joint){__VA_ARGS__})

void lab_remove(Lab *lab, uint32_t id);
void lab_unjoin(Lab *lab, uint32_t joint_id);
void lab_teleport(Lab *lab, uint32_t id, Vec2 pos);
void lab_send_to(Lab *lab, uint32_t id, Vec2 pos);
void lab_set_vel(Lab *lab, uint32_t id, Vec2 vel);
void lab_impulse(Lab *lab, uint32_t id, Vec2 impulse, Vec2 point);
void lab_force(Lab *lab, uint32_t id, Vec2 force);

void lab_tick(Lab *lab);
int lab_ticks_in(const Lab *lab, double seconds);
void lab_run(Lab *lab, double seconds);

// Fills in pos, angle, vel and spin.
Thing lab_get(const Lab *lab, uint32_t id);
bool lab_asleep(const Lab *lab, uint32_t id);
// Where a point in the sprite's own frame is.
Vec2 lab_point(const Lab *lab, uint32_t id, Vec2 local);
// Fails the test unless the last tick reported this of the pair. Only the impulse is translated.
ReportDetail lab_report(const Lab *lab, uint32_t a, uint32_t b, Phase phase);

static inline ShapeDef ball(double radius) {
    return (ShapeDef){.kind = SHAPE_CIRCLE, .radius = radius};
}

static inline ShapeDef box(double width, double height) {
    return (ShapeDef){.kind = SHAPE_BOX, .size = {width, height}};
}

static inline ShapeDef capsule(const Vec2 ends[2], double radius) {
    return (ShapeDef){.kind = SHAPE_CAPSULE, .points = ends, .count = 2, .radius = radius};
}

#define shape_through(shape_kind, array)                                                           \
    ((ShapeDef){.kind = (shape_kind), .points = (array), .count = COUNT_OF(array)})

#define assert_vec_near(got, want_x, want_y, tolerance)                                            \
    do {                                                                                           \
        assert_near((got).x, want_x, tolerance);                                                   \
        assert_near((got).y, want_y, tolerance);                                                   \
    } while (0)

// LAB_TEST(name) { ... } has `lab`, where nothing sleeps. List it with IN_EVERY_SETTING(name), or
// with WITH_SLEEP(name) for labs where things do.
#define LAB_TEST(name)                                                                             \
    static void name##_in(Lab *lab);                                                               \
    static void name(void **state) {                                                               \
        name##_in(*state);                                                                         \
    }                                                                                              \
    static void name##_in(Lab *lab)

#define IN_EVERY_SETTING(name) LAB_RATES(name, lab_set_up)
#define WITH_SLEEP(name) LAB_RATES(name, lab_set_up_with_sleep)
#define LAB_RATES(name, set_up)                                                                    \
    LAB_UNITS(name, set_up, 20), LAB_UNITS(name, set_up, 60), LAB_UNITS(name, set_up, 240)
#define LAB_UNITS(name, set_up, hz)                                                                \
    LAB_CASE(#name ", in metres at " #hz, name, set_up, .rate = (hz), .unit = 1),                  \
        LAB_CASE(#name ", in pixels at " #hz, name, set_up, .rate = (hz), .unit = 50,              \
                 .y_down = true)
#define LAB_CASE(label, test, set_up, ...)                                                         \
    {                                                                                              \
        label, test, set_up, lab_tear_down, &(Setting) {                                           \
            .backend = backend_fastest(), __VA_ARGS__                                              \
        }                                                                                          \
    }

int lab_set_up(void **state);
int lab_set_up_with_sleep(void **state);
int lab_tear_down(void **state);
