// y is down. The walker is 8 wide and 16 tall, and its position is between its feet.
#include "dynamics/step.h"
#include "dynamics/walker/walker.h"
#include "geometry/overlap/overlap.h"
#include "support/random.h"
#include "support/shapes.h"
#include "support/tested_rules.h"

enum {
    HERO = 1,
};

#define UP ((Vec2){0, -1})
#define EXACT 1e-9

#define assert_at(want_x, want_y)                                                                  \
    do {                                                                                           \
        assert_near(get(HERO).pos.x, want_x, EXACT);                                               \
        assert_near(get(HERO).pos.y, want_y, EXACT);                                               \
    } while (0)

static Heap heap;
static World *world;
static const Vec2 hero_corner = {-4, -16};
static const Vec2 hero_spine[] = {{0, -12}, {0, -4}};
static const ShapeChild hero_parts[] = {{{SHAPE_BOX, .size = {8, 12}}, .offset = {0, -10}},
                                        {{SHAPE_CIRCLE, .radius = 4}, .offset = {0, -4}}};
static const ShapeDef hero_defs[] = {{SHAPE_RECT, .points = &hero_corner, .size = {8, 16}},
                                     {SHAPE_CAPSULE, .count = 2, .points = hero_spine, .radius = 4},
                                     {SHAPE_COMPOUND, .count = 2, .children = hero_parts}};

// Each test runs with a square foot, a round one, and a shape of two parts.
static const ShapeDef *hero_def;

static void reset_world(void) {
    world_destroy(world);
    world = world_create(&heap, (WorldSettings){.rules = tested_rules(), .rate = 60},
                         backend_fastest());
    assert_non_null(world);
}

static Sprite get(uint32_t id) {
    return world_sprite(world, world_find(world, id));
}

static void put(Sprite sprite) {
    assert_true(world_put(world, &sprite, &(Error){0}));
    world_commit(world);
}

static Sprite add(uint32_t id, ShapeDef def) {
    Sprite sprite = sprite_default(id);
    sprite.traits.shape = shape_create(&heap, &def, &(Error){0});
    assert_non_null(sprite.traits.shape);
    put(sprite);
    shape_release(sprite.traits.shape);
    return get(id);
}

static Sprite add_block(uint32_t id, double left, double right, double top, double bottom) {
    ShapeDef def = POINTS_DEF(SHAPE_RECT, {left, top});
    def.size = (Vec2){right - left, bottom - top};
    return add(id, def);
}

static Sprite add_ledge(uint32_t id, double top) {
    Sprite ledge = add_block(id, -100, 100, top, top + 2);
    ledge.traits.one_way = UP;
    put(ledge);
    return ledge;
}

static void add_hero(double x, double y, Vec2 up) {
    Sprite hero = add(HERO, *hero_def);
    hero.pos = (Vec2){x, y};
    hero.traits.walks = true;
    hero.traits.walker = walker_default(hero.traits.shape, up);
    put(hero);
}

static Walk obey(WalkOrder order) {
    Walk walk;
    assert_true(walker_walk(world, world_find(world, HERO), order, &walk, &(Error){0}));
    world_commit(world);
    return walk;
}

static Walk walk(double x, double y) {
    return obey((WalkOrder){.by = {x, y}});
}

static uint32_t ground_of(Walk outcome) {
    return outcome.ground == NO_SLOT ? 0 : world_id(world, outcome.ground);
}

static void set_velocity(uint32_t id, double x, double y) {
    Sprite sprite = get(id);
    sprite.vel = (Vec2){x, y};
    put(sprite);
}

static void run(int ticks) {
    for (int i = 0; i < ticks; i++)
        assert_true(world_step(world, &(Error){0}));
}

TEST(it_slides_along_a_wall_into_a_corner) {
    reset_world();
    add_block(2, 10, 20, -100, 100);
    add_block(3, -100, 100, 50, 60);
    add_hero(0, 0, (Vec2){0, 0});
    Walk outcome = walk(12, 20);
    assert_at(6, 20);
    assert_int_equal(outcome.hit_count, 1);
    assert_near(outcome.hits[0].hit.fraction, 0.5, EXACT);
    assert_near(outcome.hits[0].hit.normal.x, -1, EXACT);
    assert_true(outcome.hits[0].lasting);
    outcome = walk(500, 500);
    assert_at(6, 50);
    assert_int_equal(outcome.hit_count, 2);
    assert_int_equal(ground_of(outcome), 0);
}

TEST(no_seam_snags_it) {
    for (int upright = 0; upright < 2; upright++) {
        reset_world();
        for (uint32_t i = 0; i < 20; i++)
            add_block(100 - i, 8 * i, 8 * i + 8, 0, 8);
        Sprite map = add(2, (ShapeDef){SHAPE_TILES, .count = 2, .columns = 8,
                                       .tiles = "#########.#.#.#.", .size = {8, 8}});
        map.pos.x = 160;
        put(map);
        add_hero(4, 0, upright ? UP : (Vec2){0, 0});
        for (int i = 1; i <= 105; i++) {
            Walk outcome = walk(2, i % 3 + 1);
            assert_at(4 + 2 * i, 0);
            for (uint32_t j = 0; j < outcome.hit_count; j++)
                assert_near(outcome.hits[j].hit.normal.y, -1, 1e-6);
        }
    }
}

TEST(it_climbs_a_hill_stands_on_it_and_keeps_to_it_going_down) {
    for (ShapeKind kind = SHAPE_POLYGON; kind <= SHAPE_CHAIN; kind++) {
        reset_world();
        add(2, POINTS_DEF(kind, {-50, 9}, {-50, 0}, {20, 0}, {60, -40}, {80, -40}, {140, 0},
                          {300, 0}, {300, 9}));
        add_hero(0, 0, UP);
        for (int i = 1; i <= 60; i++) {
            assert_int_equal(ground_of(walk(3, i % 2)), 2);
            Vec2 pos = get(HERO).pos;
            assert_near(pos.x, 3 * i, EXACT);
            walk(0, 5);
            assert_at(pos.x, pos.y);
        }
        assert_at(180, 0);
        walk(-110, 0);
        assert_at(70, -40);
    }
}

TEST(a_steep_slope_stops_it_and_lets_it_slide_down) {
    reset_world();
    add_block(2, -100, 100, 0, 10);
    add(3, POINTS_DEF(SHAPE_POLYGON, {20, 0}, {40, -40}, {40, 0}));
    add_hero(0, 0, UP);
    for (int i = 0; i < 40; i++)
        assert_int_equal(ground_of(walk(2, i % 2)), 2);
    assert_near(get(HERO).pos.y, 0, EXACT);
    assert_near(get(HERO).pos.x, 17, 1.01);
    add_hero(30, -40, UP);
    for (int i = 0; i < 40; i++)
        walk(0.1, 3);
    assert_near(get(HERO).pos.y, 0, EXACT);
}

TEST(it_climbs_steps_up_to_its_limit_at_any_pace) {
    const double paces[] = {0.05, 1, 7, 90};
    for (size_t i = 0; i < 2 * COUNT_OF(paces); i++) {
        reset_world();
        add_block(2, -100, 200, 0, 10);
        add_block(3, 10, 200, -2, 0);
        add_block(4, 30, 200, -6, 0);
        add_block(5, 60, 200, -10.1, 0);
        add_hero(0, 0, UP);
        double pace = paces[i / 2];
        for (int step = 0; step * pace < 90; step++)
            assert_true(ground_of(walk(pace, (double)(i % 2))));
        assert_at(56, -6);
        for (int step = 0; step * pace < 60; step++)
            assert_true(ground_of(walk(-pace, 0)));
        assert_near(get(HERO).pos.y, 0, EXACT);
    }
}

TEST(it_jumps_freely_and_walks_off_a_cliff) {
    reset_world();
    add_block(2, -100, 10, 0, 10);
    add_block(3, -100, 100, 30, 40);
    add_block(4, -100, 0, -40, -20);
    add_hero(-20, 0, UP);
    assert_int_equal(ground_of(walk(1, -1)), 0);
    walk(9, -30);
    assert_at(-10, -4);
    assert_int_equal(ground_of(walk(0, 1)), 0);
    assert_int_equal(ground_of(walk(0, 100)), 2);
    assert_int_equal(ground_of(walk(40, 0)), 0);
    assert_near(get(HERO).pos.y, 0, 4);
}

TEST(it_jumps_up_through_ledges_and_drops_down_through_one) {
    reset_world();
    add_ledge(2, 0);
    add_ledge(3, 30);
    add_hero(0, 60, UP);
    assert_int_equal(walk(0, -70).hit_count, 0);
    assert_int_equal(ground_of(walk(0, 50)), 2);
    assert_int_equal(ground_of(obey((WalkOrder){.drop = true})), 0);
    for (int i = 0; i < 40; i++)
        walk(0.5, 1);
    assert_at(20, 30);
}

TEST(it_passes_sensors_and_other_layers) {
    reset_world();
    Sprite sensor = add_block(2, 10, 20, -50, 50);
    sensor.traits.sensor = true;
    put(sensor);
    Sprite ghost = add_block(3, 30, 40, -50, 50);
    ghost.traits.mask = 2;
    put(ghost);
    add_hero(0, 0, UP);
    assert_int_equal(walk(100, 0).hit_count, 0);
    assert_at(100, 0);
}

TEST(it_leaves_an_overlap_that_it_starts_in) {
    reset_world();
    for (uint32_t i = 0; i < 20; i++)
        add_block(2 + i, 8 * i, 8 * i + 8, 0, 40);
    add_hero(77, 1, UP);
    assert_true(ground_of(walk(0, 0)));
    assert_at(77, 0);
    add_hero(77, 14, UP);
    walk(2, 0);
    assert_at(79, 0);
}

static void add_rubble(uint32_t first, uint32_t stride) {
    for (uint32_t i = 0; i < 61; i++) {
        uint32_t id = 2 + (first + i * stride) % 61;
        Random random = {.seed = id};
        Sprite rock = add(id, id % 3 ? POINTS_DEF(SHAPE_POLYGON, {0, 0}, {-9, -9}, {14, 0}, {-9, 9})
                                     : (ShapeDef){SHAPE_CIRCLE, .radius = 8});
        rock.pos.x = random_between(&random, -150, 150);
        rock.pos.y = random_between(&random, -150, 150);
        rock.angle = id;
        put(rock);
    }
    ShapeDef pen = POINTS_DEF(SHAPE_CHAIN, {-170, -170}, {170, -170}, {170, 170}, {-170, 170});
    pen.loop = true;
    add(99, pen);
}

static Vec2 wander(Vec2 up) {
    Random random = {.seed = 1};
    add_hero(0, 0, up);
    for (int i = 0; i < 1500; i++) {
        double reach = i % 7 ? 9 : 300;
        double x = random_between(&random, -reach, reach);
        Pose pose = {walk(x, random_between(&random, -reach, reach)).pos, ROT_NONE};
        assert_true(fabs(pose.pos.x) < 170 && fabs(pose.pos.y) < 171);
        for (uint32_t id = 2; id < 63; id++) {
            Overlap overlap = {0};
            shapes_mtv(get(HERO).traits.shape, pose, get(id).traits.shape,
                       world_pose(world, world_find(world, id)), &overlap);
            assert_near(overlap.depth, 0, 1e-4);
        }
    }
    return get(HERO).pos;
}

TEST(it_never_ends_in_a_solid_and_creation_order_does_not_matter) {
    for (int upright = 0; upright < 2; upright++) {
        Vec2 ends[2];
        for (uint32_t order = 0; order < 2; order++) {
            reset_world();
            add_rubble(order * 9, 1 + order * 16);
            ends[order] = wander(upright ? UP : (Vec2){0, 0});
        }
        assert_true(vec_equal(ends[0], ends[1]));
    }
}

TEST(it_rides_a_platform_in_any_direction) {
    for (int i = 0; i < 8; i++) {
        reset_world();
        if (i % 2)
            add_ledge(2, 0);
        else
            add_block(2, -100, 100, 0, 2);
        add_hero(0, 0, UP);
        set_velocity(HERO, 6, i % 4 > 1 ? 60 : 0);
        run(1);
        double rise = i < 4 ? -600 : 600;
        set_velocity(2, 120, rise);
        run(60);
        assert_at(120 + 6.1, rise);
        assert_int_equal(get(HERO).ground, 2);
    }
}

TEST(it_stays_on_a_tilting_ledge) {
    reset_world();
    Sprite ledge = add_ledge(2, 0);
    add_hero(50, 0, UP);
    set_velocity(HERO, 0, 60);
    run(1);
    ledge.spin = -0.5;
    put(ledge);
    for (int i = 0; i < 60; i++) {
        run(1);
        assert_int_equal(get(HERO).ground, 2);
    }
    assert_near(get(HERO).pos.y, -25, 3);
}

TEST(a_rising_ledge_picks_it_up) {
    const double speeds[] = {30, 300, 1500};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        reset_world();
        add_block(2, -100, 100, 0, 10);
        add_ledge(3, 3.3);
        add_hero(0, 0, UP);
        set_velocity(HERO, 0, 60);
        set_velocity(3, 0, -speeds[i]);
        run(60);
        assert_at(0, 3.3 - speeds[i]);
        assert_int_equal(get(HERO).ground, 3);
    }
}

TEST(a_moving_wall_pushes_it_but_adds_nothing_to_its_pace) {
    reset_world();
    add_block(2, -1000, 1000, 0, 10);
    add_block(3, -20, -19, -30, 0);
    add_hero(0, 0, UP);
    set_velocity(3, 600, 0);
    run(30);
    assert_at(285, 0);
    set_velocity(HERO, 600, 60);
    run(30);
    assert_at(585, 0);
}

TEST(it_walks_alike_whichever_way_is_up_and_far_from_the_origin) {
    for (int turn = 0; turn < 24; turn++) {
        reset_world();
        double angle = turn * PI / 12;
        Pose frame = pose_of((Vec2){turn % 2 * 9e8, turn * 1e3}, angle);
        add_block(2, -100, 20, 0, 10);
        add_block(3, 20, 40, 0, 10);
        add(4, POINTS_DEF(SHAPE_POLYGON, {40, 0}, {40, -3}, {60, -3}, {70, -13}, {90, -13},
                          {90, -50}, {99, -50}, {99, 0}));
        add_hero(0, 0, UP);
        for (uint32_t id = HERO; id <= 4; id++) {
            Sprite sprite = get(id);
            sprite.pos = frame.pos;
            sprite.angle = angle;
            sprite.traits.walker.up = rot_apply(frame.rot, sprite.traits.walker.up);
            put(sprite);
        }
        for (int i = 0; i < 120; i++)
            assert_true(
                ground_of(obey((WalkOrder){.by = rot_apply(frame.rot, (Vec2){1, i / 4 % 2})})));
        assert_near(pose_undo(frame, get(HERO).pos).x, 86, 1e-4);
        assert_near(pose_undo(frame, get(HERO).pos).y, -13, 1e-4);
    }
}

TEST(it_pushes_a_dynamic_crate_and_can_stand_on_it) {
    reset_world();
    assert_true(world_set_gravity(world, (Vec2){0, 600}, &(Error){0}));
    add_block(2, -1000, 1000, 0, 10);
    Sprite crate = add_block(3, 10, 40, -10, 0);
    crate.traits.type = SPRITE_DYNAMIC;
    put(crate);
    add_hero(0, 0, UP);
    Sprite hero = get(HERO);
    hero.traits.density = 100; // so much heavier than the crate that it is hardly slowed
    put(hero);
    set_velocity(HERO, 60, 60);
    run(120);
    assert_near(get(HERO).pos.x, 120, 12);
    assert_near(get(HERO).pos.y, 0, EXACT);
    assert_near(get(3).pos.x + 10, get(HERO).pos.x + 4, 1.5);
    add_hero(get(3).pos.x + 25, -30, UP);
    set_velocity(HERO, 0, 60);
    run(120);
    assert_int_equal(get(HERO).ground, 3);
    assert_near(get(HERO).pos.y, -10, 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_slides_along_a_wall_into_a_corner),
        cmocka_unit_test(no_seam_snags_it),
        cmocka_unit_test(it_climbs_a_hill_stands_on_it_and_keeps_to_it_going_down),
        cmocka_unit_test(a_steep_slope_stops_it_and_lets_it_slide_down),
        cmocka_unit_test(it_climbs_steps_up_to_its_limit_at_any_pace),
        cmocka_unit_test(it_jumps_freely_and_walks_off_a_cliff),
        cmocka_unit_test(it_jumps_up_through_ledges_and_drops_down_through_one),
        cmocka_unit_test(it_passes_sensors_and_other_layers),
        cmocka_unit_test(it_leaves_an_overlap_that_it_starts_in),
        cmocka_unit_test(it_never_ends_in_a_solid_and_creation_order_does_not_matter),
        cmocka_unit_test(it_walks_alike_whichever_way_is_up_and_far_from_the_origin),
        cmocka_unit_test(it_pushes_a_dynamic_crate_and_can_stand_on_it),
        cmocka_unit_test(it_rides_a_platform_in_any_direction),
        cmocka_unit_test(it_stays_on_a_tilting_ledge),
        cmocka_unit_test(a_rising_ledge_picks_it_up),
        cmocka_unit_test(a_moving_wall_pushes_it_but_adds_nothing_to_its_pace),
    };
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(hero_defs); i++) {
        hero_def = &hero_defs[i];
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    world_destroy(world);
    return failures;
}
