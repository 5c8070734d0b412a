// A busy scene runs the same whatever its creation order, back end, scale or luck with memory.
#include "dynamics/lab.h"
#include "dynamics/step.h"
#include "support/random.h"
#include "world/state.h"

enum {
    BOWL = 1,
    TILES,
    LEDGE,
    PADDLE,
    SENSOR,
    FIRST_BODY,
    SPRITES = 60,
    JOINTS = 10,
    TICKS = 150,
    SEEDS = 4,
};

static const Setting METRES = {.rate = 60, .unit = 1, .backend = BACKEND_PLAIN};

static void add_body(Lab *lab, uint32_t id, uint64_t seed) {
    const Vec2 line[] = {{-0.2, 0}, {0.2, 0}};
    const Vec2 wedge[] = {{-0.4, -0.2}, {0.4, -0.3}, {0.1, 0.4}};
    const Vec2 dart[] = {{0.5, 0}, {-0.3, 0.4}, {-0.1, 0}, {-0.3, -0.4}};
    const ShapeChild mallet[] = {{box(0.7, 0.2), {0, 0}, .angle = 0.3},
                                 {ball(0.2), {0.3, 0.1}, .angle = 0}};
    const ShapeDef shapes[] = {ball(0.35),
                               box(0.7, 0.5),
                               capsule(line, 0.2),
                               shape_through(SHAPE_POLYGON, wedge),
                               shape_through(SHAPE_POLYGON, dart),
                               {.kind = SHAPE_COMPOUND, .children = mallet, .count = 2}};
    Random random = {.seed = seed * SPRITES + id};
    uint32_t row = id / 10;
    Thing body = {.pos = {id % 10 - 4.5, 1.2 + row}, .friction = 0.5, .damping = 0.05};
    body.angle = random_between(&random, -3, 3);
    body.density = random_between(&random, 0.5, 4);
    body.restitution = id % 4 ? 0 : 0.6;
    body.vel.x = random_between(&random, -1, 1) * (id % 9 ? 2 : 200);
    body.fixed_angle = id % 13 == 0;
    lab_add(lab, id, SPRITE_DYNAMIC, shapes[random_below(&random, COUNT_OF(shapes))], body);
}

static void add_sprite(Lab *lab, uint32_t id, uint64_t seed) {
    const Vec2 bowl[] = {{-7, 30}, {-7, 1}, {-5, 0}, {5, 0}, {7, 1}, {7, 30}};
    const ShapeDef tiles = {
        .kind = SHAPE_TILES, .tiles = "##.##", .count = 1, .columns = 5, .size = {1, 0.5}};
    if (id == BOWL)
        lab_static(lab, id, shape_through(SHAPE_CHAIN, bowl), .friction = 0.5);
    else if (id == TILES)
        lab_static(lab, id, tiles, .pos = {-4, 0}, .friction = 0.5);
    else if (id == LEDGE)
        lab_static(lab, id, box(3, 0.1), .pos = {-3, 2.7}, .one_way = {0, 1});
    else if (id == PADDLE)
        lab_kinematic(lab, id, box(2, 0.2), .pos = {3, 1.6}, .spin = 2, .friction = 0.5);
    else if (id == SENSOR)
        lab_kinematic(lab, id, ball(1), .pos = {-6, 1}, .vel = {4, 0}, .sensor = true);
    else
        add_body(lab, id, seed);
}

// Each kind comes once bare and once with a spring, limits and a motor.
static void add_joint(Lab *lab, uint32_t number) {
    uint32_t a = 20 + 2 * number;
    Joint joint = {.kind = number % 5,
                   .a = a,
                   .b = a + 1,
                   .axis = {1, 0},
                   .length = 0.5,
                   .anchor_a = {0.25, 0},
                   .anchor_b = {-0.25, 0}};
    if (number >= 5) {
        joint.spring_hz = 3;
        joint.lower = 0.1;
        joint.upper = 0.8;
        joint.motor_speed = 1;
        joint.motor_max = 0.5;
    }
    lab_joint(lab, joint);
}

// The numbers below `count`, in order if the seed is 0.
static void shuffle(uint32_t *numbers, uint32_t count, uint64_t seed) {
    Random random = {.seed = seed};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = seed ? random_below(&random, i + 1) : i;
        numbers[i] = i;
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
}

static Lab *open_yard(Setting setting, uint64_t seed, uint32_t order_seed) {
    Lab *lab = lab_open(setting, true);
    lab_gravity(lab, GRAVITY);
    // Sprites that come and go leave slots to be used again.
    for (uint32_t i = 0; i < 7 * order_seed; i++)
        lab_dynamic(lab, 900 + i, ball(1), .pos = {i, 3});
    for (uint32_t i = 0; i < 7 * order_seed; i++)
        lab_remove(lab, 900 + i);

    uint32_t order[SPRITES];
    shuffle(order, SPRITES, order_seed);
    for (uint32_t i = 0; i < SPRITES; i++)
        add_sprite(lab, 1 + order[i], seed);
    shuffle(order, JOINTS, order_seed);
    for (uint32_t i = 0; i < JOINTS; i++)
        add_joint(lab, order[i]);
    return lab;
}

// Covers the last tick's reports and their order.
static uint64_t hash_reports(const World *world) {
    uint64_t hash = 0;
    ReportReader reader = report_reader(world, REPORT_TICK);
    for (Report report; report_next(&reader, &report);) {
        PackedReport packed;
        report_pack(world, &report, &packed);
        hash = hash_bytes(&packed, sizeof packed, hash);
    }
    return hash;
}

static void assert_same_tick(const World *one, const World *other, int tick) {
    if (world_hash(one) != world_hash(other))
        fail_msg("the hashes part at tick %d", tick);
    if (hash_reports(one) != hash_reports(other))
        fail_msg("the reports part at tick %d", tick);
}

static void run_alike_and_close(Lab *one, Lab *other) {
    assert_int_equal(world_hash(one->world), world_hash(other->world));
    for (int tick = 1; tick <= TICKS; tick++) {
        uint64_t before = world_hash(one->world);
        lab_tick(one);
        lab_tick(other);
        assert_int_not_equal(world_hash(one->world), before);
        assert_same_tick(one->world, other->world, tick);
    }
    lab_close(one);
    lab_close(other);
}

TEST(creation_order_does_not_matter) {
    for (uint32_t seed = 1; seed <= SEEDS; seed++)
        run_alike_and_close(open_yard(METRES, seed, 0), open_yard(METRES, seed, seed));
}

TEST(the_back_end_does_not_matter) {
    Setting setting = METRES;
    for (setting.backend = BACKEND_PLAIN + 1; setting.backend < BACKEND_COUNT; setting.backend++)
        for (uint32_t seed = 1; seed <= SEEDS && backend_available(setting.backend); seed++)
            run_alike_and_close(open_yard(METRES, seed, 0), open_yard(setting, seed, 0));
}

TEST(a_copy_runs_on_like_its_original) {
    Lab *lab = open_yard(METRES, 1, 1);
    Error error;
    for (int tick = 0; tick < 2 * TICKS;) {
        World *copy = world_copy(lab->world, &lab->heap);
        assert_non_null(copy);
        for (int i = 0; i < 13; i++) {
            lab_tick(lab);
            assert_true(world_step(copy, &error));
            assert_same_tick(lab->world, copy, ++tick);
        }
        world_destroy(copy);
    }
    lab_close(lab);
}

static void assert_same_motion(const Lab *one, const Lab *other, int tick) {
    for (uint32_t id = 1; id <= SPRITES; id++) {
        Thing a = lab_get(one, id);
        Thing b = lab_get(other, id);
        if (!vec_equal(a.pos, b.pos) || !vec_equal(a.vel, b.vel) || a.angle != b.angle ||
            a.spin != b.spin)
            fail_msg("at a scale of %g, sprite %u parts at tick %d", other->setting.unit, id, tick);
        assert_int_equal(one->begins[id], other->begins[id]);
    }
}

TEST(a_scene_scaled_by_a_power_of_two_gives_the_same_bits) {
    const double units[] = {0x1p-9, 0x1p-1, 0x1p6, 0x1p14};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        Lab *plain = open_yard(METRES, i, 0);
        Lab *scaled = open_yard((Setting){.rate = 60, .unit = units[i]}, i, 0);
        for (int tick = 1; tick <= 2 * TICKS; tick++) {
            lab_tick(plain);
            lab_tick(scaled);
            assert_same_motion(plain, scaled, tick);
        }
        lab_close(plain);
        lab_close(scaled);
    }
}

// Bodies of every shape that fly together, and jostle, into a wall.
static Lab *open_volley(uint64_t seed) {
    Lab *lab = lab_open(METRES, false);
    lab_static(lab, 1, box(1, 60), .pos = {60, 0});
    Random random = {.seed = seed};
    for (uint32_t id = 2; id <= SPRITES; id++) {
        add_body(lab, id, seed);
        lab_set_vel(lab, id,
                    (Vec2){random_between(&random, 100, 130), random_between(&random, 20, 40)});
    }
    return lab;
}

// Among many idle sprites, the pair search keeps every pair whose boxes meet.
TEST(leaving_out_pairs_that_pass_each_other_does_not_matter) {
    for (uint32_t seed = 1; seed <= 4 * SEEDS; seed++) {
        Lab *alone = open_volley(seed);
        Lab *among_others = open_volley(seed);
        for (uint32_t i = 0; i < 10 * SPRITES; i++)
            lab_kinematic(among_others, 1000 + i, ball(1), .pos = {1e4, 9.0 * i});
        lab_tick(alone);
        lab_tick(among_others);
        assert_true(alone->world->broad_phase.pairs.count <
                    among_others->world->broad_phase.pairs.count);
        for (int tick = 2; tick <= 60; tick++) {
            for (uint32_t id = 2; tick == 15 && id <= SPRITES; id++) {
                Vec2 vel = vec_scale(lab_get(alone, id).vel, seed % 2 ? 1 : 0.1);
                lab_set_vel(alone, id, vel);
                lab_set_vel(among_others, id, vel);
            }
            lab_tick(alone);
            lab_tick(among_others);
            assert_same_motion(alone, among_others, tick);
        }
        lab_close(alone);
        lab_close(among_others);
    }
}

enum {
    FAILING_TICKS = 40,
};

// Runs with the Nth allocation failing. False if there were not that many.
static bool run_with_a_failure(size_t nth, const uint64_t hashes[FAILING_TICKS + 1]) {
    Lab *lab = open_yard(METRES, 1, 0);
    lab->heap.failing_allocation = lab->heap.allocations + nth;
    for (int tick = 1; tick <= FAILING_TICKS; tick++) {
        Error error;
        if (!world_step(lab->world, &error)) {
            assert_int_equal(error.code, ERROR_LIMIT);
            assert_int_equal(world_hash(lab->world), hashes[tick - 1]);
            lab_tick(lab);
        }
        if (world_hash(lab->world) != hashes[tick])
            fail_msg("when allocation %zu fails, the hashes part at tick %d", nth, tick);
    }
    bool failed = lab->heap.allocations >= lab->heap.failing_allocation;
    lab_close(lab);
    return failed;
}

TEST(a_tick_that_runs_out_of_memory_changes_nothing) {
    uint64_t hashes[FAILING_TICKS + 1];
    Lab *lab = open_yard(METRES, 1, 0);
    for (int tick = 0; tick <= FAILING_TICKS; tick++) {
        hashes[tick] = world_hash(lab->world);
        lab_tick(lab);
    }
    lab_close(lab);

    size_t nth = 1;
    while (run_with_a_failure(nth, hashes))
        nth++;
    assert_true(nth > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creation_order_does_not_matter),
        cmocka_unit_test(the_back_end_does_not_matter),
        cmocka_unit_test(a_copy_runs_on_like_its_original),
        cmocka_unit_test(a_scene_scaled_by_a_power_of_two_gives_the_same_bits),
        cmocka_unit_test(leaving_out_pairs_that_pass_each_other_does_not_matter),
        cmocka_unit_test(a_tick_that_runs_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
