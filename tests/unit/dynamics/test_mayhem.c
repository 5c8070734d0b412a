// Random worlds under random edits. Whatever a world has cached, and whatever was tried on it and
// taken back, it must behave like a fresh copy of itself, and like testing every pair.

#include "dynamics/step.h"
#include "dynamics/walker/walker.h"
#include "support/fake_team.h"
#include "support/random.h"
#include "support/tested_rules.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/clone.h"
#include "world/internal.h"

enum {
    IDS = 90,
    SEEDS = 4,
};

typedef struct Mayhem {
    Random random;
    Heap heap;
    FakeLender threads;
    World *world;
    double side;
    Vec2 origin;
    bool with_bodies;
    bool open[IDS + 1][IDS + 1];
    size_t begins;
} Mayhem;

static bool chance(Mayhem *mayhem, uint32_t one_in) {
    return random_below(&mayhem->random, one_in) == 0;
}

static double between(Mayhem *mayhem, double low, double high) {
    return random_between(&mayhem->random, low, high);
}

static Vec2 any_vec(Mayhem *mayhem, double size) {
    double x = between(mayhem, -size, size);
    return (Vec2){x, between(mayhem, -size, size)};
}

static Shape *any_shape(Mayhem *mayhem) {
    double size = chance(mayhem, 12) ? between(mayhem, 3, 15) : between(mayhem, 0.2, 1.5);
    Vec2 points[10];
    uint32_t count = 3 + random_below(&mayhem->random, 8);
    bool is_star = chance(mayhem, 5);
    for (uint32_t i = 0; i < count; i++)
        points[i] =
            rot_apply(rot_of(2 * PI * i / count), (Vec2){is_star && i % 2 ? size / 3 : size, 0});
    const ShapeDef defs[] = {
        {SHAPE_CIRCLE, .radius = size},
        {SHAPE_BOX, .size = {size, 2 * size}},
        {SHAPE_POLYGON, .points = points, .count = count},
        {SHAPE_POLYGON, .points = points, .count = count},
        {SHAPE_RECT, .points = points, .count = 1, .size = {4 * size, size / 4}},
        {SHAPE_CAPSULE, .points = points, .count = 2, .radius = size / 3},
        {SHAPE_SEGMENT, .points = points, .count = 2},
        {SHAPE_TILES, .tiles = "#.###..##", .count = 3, .columns = 3, .size = {size, size}},
    };
    Error error;
    Shape *shape =
        shape_create(&mayhem->heap, &defs[random_below(&mayhem->random, COUNT_OF(defs))], &error);
    assert_non_null(shape);
    return shape;
}

static void choose_traits(Mayhem *mayhem, Traits *traits) {
    bool is_body = mayhem->with_bodies && traits->shape->area > 0 && !chance(mayhem, 3);
    traits->type = is_body ? SPRITE_DYNAMIC : chance(mayhem, 3) ? SPRITE_STATIC : SPRITE_KINEMATIC;
    traits->sensor = chance(mayhem, 10);
    traits->layer = chance(mayhem, 5) ? 2 : 1;
    traits->mask = chance(mayhem, 5) ? 1 : 3;
    if (!mayhem->with_bodies)
        return;
    traits->restitution = chance(mayhem, 4) ? 0.7 : 0;
    traits->damping = chance(mayhem, 2) ? 6 : 0;
    traits->spin_damping = traits->damping;
    traits->one_way = (Vec2){0, chance(mayhem, 8)};
    traits->walks = traits->type == SPRITE_KINEMATIC && chance(mayhem, 4);
    traits->walker = traits->walks ? walker_default(traits->shape, (Vec2){0, 1}) : (Walker){0};
}

static void join(Mayhem *mayhem, uint32_t a) {
    Error error;
    Joint joint = {.id = 1 + random_below(&mayhem->random, 6), .a = a, .length = 3};
    joint.b = 1 + random_below(&mayhem->random, IDS);
    joint.collide = chance(mayhem, 2);
    if (joint.a != joint.b && world_find(mayhem->world, joint.b) != NO_SLOT)
        assert_true(world_put_joint(mayhem->world, &joint, &error));
}

static void edit(Mayhem *mayhem) {
    Error error;
    uint32_t id = 1 + random_below(&mayhem->random, IDS);
    Slot slot = world_find(mayhem->world, id);
    if (slot != NO_SLOT && chance(mayhem, 8)) {
        assert_true(world_remove(mayhem->world, slot, &error));
        return;
    }
    Sprite sprite = slot == NO_SLOT ? sprite_default(id) : world_sprite(mayhem->world, slot);
    Shape *shape = slot == NO_SLOT || chance(mayhem, 8) ? any_shape(mayhem) : NULL;
    if (shape) {
        sprite.traits.shape = shape;
        choose_traits(mayhem, &sprite.traits);
    }
    if (slot == NO_SLOT || chance(mayhem, 6))
        sprite.pos = vec_add(mayhem->origin, any_vec(mayhem, mayhem->side));
    if (chance(mayhem, 4))
        sprite.pos = vec_add(sprite.pos, any_vec(mayhem, 0.05));
    if (chance(mayhem, 4))
        sprite.traits.friction = between(mayhem, 0, 1);
    if (chance(mayhem, 3)) {
        sprite.vel = any_vec(mayhem, chance(mayhem, 12) ? 100 : chance(mayhem, 2) ? 3 : 0);
        sprite.spin = vec_is_zero(sprite.vel) ? 0 : between(mayhem, -4, 4);
    }
    if (chance(mayhem, 8)) {
        sprite.marks |= MARK_TO;
        sprite.pending.to = vec_add(sprite.pos, any_vec(mayhem, 3));
    }
    assert_true(world_put(mayhem->world, &sprite, &error));
    shape_release(shape);
    if (chance(mayhem, 20))
        join(mayhem, id);
}

static void try_and_take_back(Mayhem *mayhem) {
    uint64_t hash = world_hash(mayhem->world);
    Savepoint savepoint = world_savepoint(mayhem->world);
    for (int i = 0; i < 12; i++)
        edit(mayhem);
    world_rollback(mayhem->world, savepoint);
    assert_int_equal(world_hash(mayhem->world), hash);
}

static void check_phase(Mayhem *mayhem, const Report *report) {
    bool *open = &mayhem->open[report->a][report->b];
    assert_int_equal(*open, report->phase != PHASE_BEGIN);
    *open = report->phase != PHASE_END;
    mayhem->begins += report->phase == PHASE_BEGIN;
}

static void compare_details(const World *world, const Report *report, const World *twin,
                            const Report *same) {
    ReportDetail got = report_detail(world, report);
    ReportDetail want = report_detail(twin, same);
    assert_near(got.overlap.depth, want.overlap.depth, 0);
    assert_near(got.toi, want.toi, 0);
    assert_near(got.impulse, want.impulse, 0);
    PackedReport packed;
    PackedReport twins;
    report_pack(world, report, &packed);
    report_pack(twin, same, &twins);
    assert_memory_equal(&packed, &twins, sizeof packed);
    assert_near(packed.mtv_x, got.overlap.normal.x * got.overlap.depth, 1e-4);
    assert_near(packed.mtv_y, got.overlap.normal.y * got.overlap.depth, 1e-4);
}

static void compare_reports(Mayhem *mayhem, const World *twin) {
    ReportReader reader = report_reader(mayhem->world, REPORT_TICK);
    ReportReader twins = report_reader(twin, REPORT_TICK);
    Report report;
    Report same;
    uint64_t last = 0;
    while (report_next(&reader, &report)) {
        assert_true(report_next(&twins, &same));
        assert_true(report.a == same.a && report.b == same.b && report.phase == same.phase);
        assert_true(report.a < report.b && ((uint64_t)report.a << 32 | report.b) >= last);
        last = (uint64_t)report.a << 32 | report.b;
        check_phase(mayhem, &report);
        if (report.phase != PHASE_END)
            compare_details(mayhem->world, &report, twin, &same);
    }
    assert_false(report_next(&twins, &same));
}

static void compare_with_all_pairs(const Mayhem *mayhem) {
    const World *world = mayhem->world;
    for (uint32_t id_a = 1; id_a <= IDS; id_a++) {
        for (uint32_t id_b = id_a + 1; id_b <= IDS; id_b++) {
            Slot a = world_find(world, id_a);
            Slot b = world_find(world, id_b);
            bool overlap = a != NO_SLOT && b != NO_SLOT && world_pair_meets(world, a, b) &&
                           shapes_overlap(world_shape(world, a), world_pose(world, a),
                                          world_shape(world, b), world_pose(world, b));
            assert_int_equal(mayhem->open[id_a][id_b], overlap);
        }
    }
}

static Backend backend_for(int tick) {
    Backend backend = (Backend)(tick % BACKEND_COUNT);
    return backend_available(backend) ? backend : BACKEND_PLAIN;
}

static void step_beside_a_copy(Mayhem *mayhem, int tick) {
    Error error;
    Heap heap = {0};
    World *twin =
        tick % 5 == 4 ? world_clone(mayhem->world, &heap, NULL) : world_copy(mayhem->world, &heap);
    assert_non_null(twin);
    twin->backend = backend_for(tick);
    assert_int_equal(world_hash(twin), world_hash(mayhem->world));
    // Every other tick it is the old world that borrows threads, and otherwise its copy.
    JobLender *lenders[] = {&mayhem->threads.lender, NULL};
    assert_true(world_step_guarded(twin, lenders[tick % 2], NULL, NULL, &error));
    // If the tick needs memory, it first fails once, somewhere.
    uint64_t hash = world_hash(mayhem->world);
    mayhem->heap.failing_allocation =
        mayhem->heap.allocations + 1 + random_below(&mayhem->random, 8);
    if (!world_step_guarded(mayhem->world, lenders[1 - tick % 2], NULL, NULL, &error)) {
        assert_int_equal(world_hash(mayhem->world), hash);
        assert_true(world_step(mayhem->world, &error));
    }
    mayhem->heap.failing_allocation = 0;
    assert_int_equal(world_hash(twin), world_hash(mayhem->world));
    compare_reports(mayhem, twin);
    world_destroy(twin);
    assert_int_equal(heap.used_bytes, 0);
}

static void run(Mayhem *mayhem, Vec2 gravity) {
    mayhem->world = world_create(
        &mayhem->heap,
        (WorldSettings){.rules = tested_rules(), .rate = 60, .gravity = gravity, .sleep = true},
        backend_fastest());
    mayhem->threads = fake_lender();
    for (int i = 0; i < 2 * IDS; i++)
        edit(mayhem);
    for (int tick = 0; tick < 300; tick++) {
        // Calm spells let caches grow old and bodies fall asleep.
        for (int edits = tick % 100 < 40 ? 3 : 0; edits > 0; edits--)
            edit(mayhem);
        if (chance(mayhem, 10))
            try_and_take_back(mayhem);
        step_beside_a_copy(mayhem, tick);
        if (!mayhem->with_bodies)
            compare_with_all_pairs(mayhem);
    }
    assert_true(mayhem->begins > 100 && mayhem->threads.jobs > 300);
    world_destroy(mayhem->world);
    assert_int_equal(mayhem->heap.used_bytes, 0);
}

TEST(contacts_are_those_of_all_pairs) {
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        run(&(Mayhem){.random.seed = seed, .side = 12, .origin = {seed % 2 ? 3e7 : 0, 0}},
            (Vec2){0, 0});
}

TEST(bodies_ledges_and_walkers_owe_nothing_to_caches) {
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        run(&(Mayhem){.random.seed = seed, .side = 16, .with_bodies = true},
            (Vec2){0, seed % 2 ? -3 : 0});
}

TEST(a_crowd_on_one_point_is_refused_and_leaves_no_trace) {
    Heap heap = {0};
    Error error;
    World *world = world_create(&heap, (WorldSettings){.rules = tested_rules(), .rate = 60},
                                backend_fastest());
    Sprite sprite = sprite_default(0);
    sprite.traits.shape = shape_create(&heap, &(ShapeDef){SHAPE_CIRCLE, .radius = 1}, &error);
    sprite.vel.x = 1;
    // 2,049 sprites make just over 2^21 pairs.
    for (sprite.id = 1; sprite.id <= 2049; sprite.id++)
        assert_true(world_put(world, &sprite, &error));
    uint64_t hash = world_hash(world);
    assert_false(world_step(world, &error));
    assert_int_equal(error.code, ERROR_LIMIT);
    assert_int_equal(world_hash(world), hash);
    assert_near(world_pose(world, world_find(world, 1)).pos.x, 0, 0);

    for (uint32_t id = 4; id <= 2049; id++)
        assert_true(world_remove(world, world_find(world, id), &error));
    assert_true(world_step(world, &error));
    assert_int_equal(report_bound(world), 2 * 3);
    shape_release(sprite.traits.shape);
    world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contacts_are_those_of_all_pairs),
        cmocka_unit_test(bodies_ledges_and_walkers_owe_nothing_to_caches),
        cmocka_unit_test(a_crowd_on_one_point_is_refused_and_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
