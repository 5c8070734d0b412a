#include "dynamics/lab.h"

#include "dynamics/step.h"
#include "geometry/trig.h"

enum {
    MOST_POINTS = 64,
    MOST_CHILDREN = 40,
};

#define assert_succeeds(call, error)                                                               \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s", (error).message);                                                       \
    } while (0)

// Translating. With y down the world is a mirror image, so angles change their sign. Densities stay
// as they are, so masses go with the square of the unit.

static double mirror(const Lab *lab, double value) {
    return lab->setting.y_down ? -value : value;
}

static Vec2 vec_in(const Lab *lab, Vec2 v) {
    return vec_scale((Vec2){v.x, mirror(lab, v.y)}, lab->setting.unit);
}

static Vec2 vec_out(const Lab *lab, Vec2 v) {
    return (Vec2){v.x / lab->setting.unit, mirror(lab, v.y) / lab->setting.unit};
}

static double mass_unit(const Lab *lab) {
    return lab->setting.unit * lab->setting.unit;
}

static ShapeDef simple_shape_in(const Lab *lab, ShapeDef def, Vec2 points[MOST_POINTS]) {
    def.radius *= lab->setting.unit;
    def.size = vec_scale(def.size, lab->setting.unit);
    if (def.kind == SHAPE_TILES || def.count == 0)
        return def;
    assert_in_range(def.count, 1, MOST_POINTS);
    for (uint32_t i = 0; i < def.count; i++)
        points[i] = vec_in(lab, def.points[i]);
    def.points = points;
    return def;
}

static Shape *shape_in(Lab *lab, ShapeDef def) {
    Vec2 points[MOST_CHILDREN][MOST_POINTS];
    ShapeChild children[MOST_CHILDREN];
    if (def.kind == SHAPE_COMPOUND) {
        assert_in_range(def.count, 1, MOST_CHILDREN);
        for (uint32_t i = 0; i < def.count; i++)
            children[i] = (ShapeChild){simple_shape_in(lab, def.children[i].def, points[i]),
                                       vec_in(lab, def.children[i].offset),
                                       .angle = mirror(lab, def.children[i].angle)};
        def.children = children;
    } else {
        def = simple_shape_in(lab, def, points[0]);
    }
    Error error;
    Shape *shape = shape_create(&lab->heap, &def, &error);
    assert_succeeds(shape, error);
    return shape;
}

// Opening and closing.

Lab *lab_open(Setting setting, bool sleep) {
    Lab *lab = test_calloc(1, sizeof *lab);
    lab->setting = setting;
    WorldSettings settings = {.rules = tested_rules(), .rate = setting.rate, .sleep = sleep};
    lab->world = world_create(&lab->heap, settings, setting.backend);
    assert_non_null(lab->world);
    return lab;
}

void lab_close(Lab *lab) {
    world_destroy(lab->world);
    assert_int_equal(lab->heap.used_bytes, 0);
    test_free(lab);
}

int lab_set_up(void **state) {
    *state = lab_open(*(const Setting *)*state, false);
    return 0;
}

int lab_set_up_with_sleep(void **state) {
    *state = lab_open(*(const Setting *)*state, true);
    return 0;
}

int lab_tear_down(void **state) {
    lab_close(*state);
    return 0;
}

// Editing.

static Slot slot_of(const Lab *lab, uint32_t id) {
    Slot slot = world_find(lab->world, id);
    assert_int_not_equal(slot, NO_SLOT);
    return slot;
}

static Sprite sprite_of(const Lab *lab, uint32_t id) {
    return world_sprite(lab->world, slot_of(lab, id));
}

static void put(Lab *lab, const Sprite *sprite) {
    Error error;
    assert_succeeds(world_put(lab->world, sprite, &error), error);
    world_commit(lab->world);
}

void lab_gravity(Lab *lab, double strength) {
    Error error;
    assert_succeeds(world_set_gravity(lab->world, vec_in(lab, (Vec2){0, -strength}), &error),
                    error);
    world_commit(lab->world);
}

static void set_traits(const Lab *lab, Traits *traits, Thing thing) {
    traits->sensor = thing.sensor;
    traits->fixed_angle = thing.fixed_angle;
    traits->one_way = (Vec2){thing.one_way.x, mirror(lab, thing.one_way.y)};
    traits->friction = thing.friction;
    traits->restitution = thing.restitution;
    traits->damping = thing.damping;
    traits->spin_damping = thing.spin_damping;
    if (thing.density != 0)
        traits->density = thing.density;
    if (thing.gravity_scale != 0)
        traits->gravity_scale = thing.gravity_scale;
    if (thing.max_speed != 0)
        traits->max_speed = thing.max_speed * lab->setting.unit;
}

void lab_add(Lab *lab, uint32_t id, SpriteType type, ShapeDef shape, Thing thing) {
    if (shape.kind == SHAPE_TILES && lab->setting.y_down)
        thing.pos.y += shape.count * shape.size.y;
    Sprite sprite = sprite_default(id);
    sprite.pos = vec_in(lab, thing.pos);
    sprite.vel = vec_in(lab, thing.vel);
    sprite.angle = mirror(lab, thing.angle);
    sprite.spin = mirror(lab, thing.spin);
    sprite.traits.type = type;
    sprite.traits.shape = shape_in(lab, shape);
    set_traits(lab, &sprite.traits, thing);
    put(lab, &sprite);
    shape_release(sprite.traits.shape);
}

void lab_floor(Lab *lab, uint32_t id, double friction) {
    lab_static(lab, id, box(400, 2), .pos = {0, -1}, .friction = friction);
}

void lab_joint(Lab *lab, Joint joint) {
    double unit = lab->setting.unit;
    bool limits_turn = joint.kind == JOINT_REVOLUTE;
    bool motor_turns = limits_turn || joint.kind == JOINT_WHEEL;
    Joint given = joint;
    joint.id = joint.id ? joint.id : joint.b;
    joint.anchor_a = vec_in(lab, joint.anchor_a);
    joint.anchor_b = vec_in(lab, joint.anchor_b);
    joint.axis.y = mirror(lab, joint.axis.y);
    joint.length *= unit;
    joint.rest_angle = sprite_of(lab, joint.b).angle - sprite_of(lab, joint.a).angle;
    if (limits_turn) {
        joint.lower = real_min(mirror(lab, given.lower), mirror(lab, given.upper));
        joint.upper = real_max(mirror(lab, given.lower), mirror(lab, given.upper));
    } else {
        joint.lower *= unit;
        joint.upper *= unit;
    }
    joint.motor_speed *= motor_turns ? mirror(lab, 1) : unit;
    joint.motor_max *= mass_unit(lab) * (motor_turns ? unit * unit : unit);
    joint.has_limits = given.lower != 0 || given.upper != 0;
    joint.has_spring = given.spring_hz > 0;
    joint.has_motor = given.motor_max > 0;
    Error error;
    assert_succeeds(world_put_joint(lab->world, &joint, &error), error);
    world_commit(lab->world);
}

void lab_remove(Lab *lab, uint32_t id) {
    Error error;
    assert_succeeds(world_remove(lab->world, slot_of(lab, id), &error), error);
    world_commit(lab->world);
}

void lab_unjoin(Lab *lab, uint32_t joint_id) {
    Error error;
    assert_succeeds(world_remove_joint(lab->world, joint_id, &error), error);
    world_commit(lab->world);
}

void lab_teleport(Lab *lab, uint32_t id, Vec2 pos) {
    Sprite sprite = sprite_of(lab, id);
    sprite.pos = vec_in(lab, pos);
    put(lab, &sprite);
}

void lab_send_to(Lab *lab, uint32_t id, Vec2 pos) {
    Sprite sprite = sprite_of(lab, id);
    sprite.pending.to = vec_in(lab, pos);
    sprite.marks |= MARK_TO;
    put(lab, &sprite);
}

void lab_set_vel(Lab *lab, uint32_t id, Vec2 vel) {
    Sprite sprite = sprite_of(lab, id);
    sprite.vel = vec_in(lab, vel);
    put(lab, &sprite);
}

void lab_impulse(Lab *lab, uint32_t id, Vec2 impulse, Vec2 point) {
    Sprite sprite = sprite_of(lab, id);
    point = vec_in(lab, point);
    sprite_add_impulse(&sprite, vec_scale(vec_in(lab, impulse), mass_unit(lab)), &point);
    put(lab, &sprite);
}

void lab_force(Lab *lab, uint32_t id, Vec2 force) {
    Sprite sprite = sprite_of(lab, id);
    sprite_add_force(&sprite, vec_scale(vec_in(lab, force), mass_unit(lab)), NULL);
    put(lab, &sprite);
}

// Running and reading.

static void count_begin(Lab *lab, uint32_t id) {
    if (id < LAB_IDS)
        lab->begins[id]++;
}

void lab_tick(Lab *lab) {
    Error error;
    assert_succeeds(world_step(lab->world, &error), error);
    ReportReader reader = report_reader(lab->world, REPORT_CHANGES);
    for (Report report; report_next(&reader, &report);) {
        if (report.phase == PHASE_BEGIN) {
            count_begin(lab, report.a);
            count_begin(lab, report.b);
        }
    }
}

int lab_ticks_in(const Lab *lab, double seconds) {
    return (int)lround(seconds * lab->setting.rate);
}

void lab_run(Lab *lab, double seconds) {
    for (int i = lab_ticks_in(lab, seconds); i > 0; i--)
        lab_tick(lab);
}

Thing lab_get(const Lab *lab, uint32_t id) {
    Sprite sprite = sprite_of(lab, id);
    return (Thing){.pos = vec_out(lab, sprite.pos),
                   .vel = vec_out(lab, sprite.vel),
                   .angle = mirror(lab, sprite.angle),
                   .spin = mirror(lab, sprite.spin)};
}

bool lab_asleep(const Lab *lab, uint32_t id) {
    return sprite_of(lab, id).asleep;
}

Vec2 lab_point(const Lab *lab, uint32_t id, Vec2 local) {
    Thing thing = lab_get(lab, id);
    return pose_apply(pose_of(thing.pos, thing.angle), local);
}

ReportDetail lab_report(const Lab *lab, uint32_t a, uint32_t b, Phase phase) {
    ReportReader reader = report_reader(lab->world, REPORT_TICK);
    ReportDetail detail = {0};
    for (Report report; report_next(&reader, &report);) {
        if (report.a != a || report.b != b || report.phase != phase)
            continue;
        if (phase != PHASE_END)
            detail = report_detail(lab->world, &report);
        detail.impulse /= mass_unit(lab) * lab->setting.unit;
        return detail;
    }
    fail_msg("sprites %u and %u have no report of phase %d", a, b, phase);
    return detail;
}
