#include "dynamics/bots/level.h"

#include "dynamics/step.h"
#include "dynamics/walker/walker.h"
#include "support/shapes.h"
#include "support/tested_rules.h"

enum {
    TILE = 16,
    COLUMNS = LEVEL_WIDTH / TILE,
    ROWS = LEVEL_HEIGHT / TILE,
    RATE = 60,
    GRAVITY = 900,
};

#define UP ((Vec2){0, -1})

static double between(Level *level, double low, double high) {
    return random_between(&level->random, low, high);
}

static bool one_in(Level *level, uint32_t count) {
    return random_below(&level->random, count) == 0;
}

// Whole numbers half of the time, since exact fits and ties are where a controller goes wrong.
static double coordinate(Level *level, double low, double high) {
    double value = between(level, low, high);
    return one_in(level, 2) ? 4 * floor(value / 4) : value;
}

static Vec2 point_between(Level *level, Vec2 low, Vec2 high) {
    double x = coordinate(level, low.x, high.x);
    return (Vec2){x, coordinate(level, low.y, high.y)};
}

static Shape *make_shape(Level *level, ShapeDef def) {
    Shape *shape = shape_create(&level->heap, &def, &(Error){0});
    assert_non_null(shape);
    return shape;
}

Sprite level_sprite(const Level *level, uint32_t id) {
    return world_sprite(level->world, world_find(level->world, id));
}

static void put(Level *level, Sprite sprite) {
    assert_true(world_put(level->world, &sprite, &(Error){0}));
}

static Sprite add(Level *level, uint32_t id, SpriteType type, ShapeDef def, Vec2 pos) {
    Sprite sprite = sprite_default(id);
    sprite.traits.type = type;
    sprite.traits.shape = make_shape(level, def);
    sprite.pos = pos;
    put(level, sprite);
    shape_release(sprite.traits.shape);
    return level_sprite(level, id); // the world may have taken an equal shape instead
}

static Sprite add_solid(Level *level, SpriteType type, ShapeDef def, Vec2 pos) {
    return add(level, ++level->solid_count, type, def, pos);
}

static ShapeDef box_between(Level *level, Vec2 least, Vec2 most) {
    return (ShapeDef){SHAPE_BOX, .size = point_between(level, least, most)};
}

// The seal is a border of tiles, or else a loop of lines with no thickness at all. The top rows
// stay empty, for the bots and crates to start in.
static void add_map(Level *level) {
    char tiles[ROWS * COLUMNS];
    bool has_border = one_in(level, 2);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        int row = i / COLUMNS;
        int column = i % COLUMNS;
        bool is_edge = row % (ROWS - 1) == 0 || column % (COLUMNS - 1) == 0;
        bool goes_on = i > 0 && tiles[i - 1] == '#' && !one_in(level, 3);
        bool is_solid = is_edge ? has_border : row > 5 && (goes_on || one_in(level, 30));
        tiles[i] = is_solid ? '#' : '.';
    }
    add_solid(level, SPRITE_STATIC,
              (ShapeDef){SHAPE_TILES, .count = ROWS, .columns = COLUMNS, .tiles = tiles,
                         .size = {TILE, TILE}},
              (Vec2){0, 0});
    ShapeDef seal =
        POINTS_DEF(SHAPE_CHAIN, {TILE, TILE}, {LEVEL_WIDTH - TILE, TILE},
                   {LEVEL_WIDTH - TILE, LEVEL_HEIGHT - TILE}, {TILE, LEVEL_HEIGHT - TILE});
    seal.loop = true;
    if (!has_border)
        add_solid(level, SPRITE_STATIC, seal, (Vec2){0, 0});
}

static void add_scenery(Level *level) {
    const double floor_y = LEVEL_HEIGHT - TILE;
    for (int i = 0; i < 3; i++) {
        Vec2 size = point_between(level, (Vec2){16, 8}, (Vec2){60, 48});
        Vec2 peak = {coordinate(level, 0, size.x), -size.y};
        add_solid(level, SPRITE_STATIC, POINTS_DEF(SHAPE_POLYGON, {-size.x, 0}, peak, {size.x, 0}),
                  (Vec2){coordinate(level, 0, LEVEL_WIDTH), floor_y});
    }
    for (int i = 0; i < 6; i++) {
        ShapeDef shelf = box_between(level, (Vec2){32, 4}, (Vec2){120, 8});
        Sprite sprite =
            add_solid(level, SPRITE_STATIC, shelf,
                      point_between(level, (Vec2){0, 110}, (Vec2){LEVEL_WIDTH, floor_y}));
        sprite.traits.one_way = i < 2 ? UP : (Vec2){0, 0};
        sprite.traits.surface_speed = i % 2 ? between(level, -150, 150) : 0;
        put(level, sprite);
    }
}

// Lifts, crushers, pushers and turning bars. They go through the level's walls and each other.
static void add_machine(Level *level, Machine *machine, int kind) {
    bool sideways = kind == 2;
    ShapeDef def = sideways ? box_between(level, (Vec2){4, 24}, (Vec2){24, 80})
                            : box_between(level, (Vec2){24, 4}, (Vec2){80, 24});
    Sprite sprite =
        add_solid(level, SPRITE_KINEMATIC, def,
                  point_between(level, (Vec2){0, 130}, (Vec2){LEVEL_WIDTH, LEVEL_HEIGHT}));
    double speed = one_in(level, 5) ? between(level, 300, 1200) : coordinate(level, 20, 130);
    double drift = one_in(level, 3) ? between(level, -speed, speed) : 0;
    *machine = (Machine){sprite.id, .vel = sideways ? (Vec2){speed, drift} : (Vec2){drift, -speed}};
    machine->half_period = (uint32_t)(between(level, 40, 200) / speed * RATE);
    machine->by_target = one_in(level, 3);
    sprite.traits.one_way = kind == 1 && one_in(level, 2) ? UP : (Vec2){0, 0};
    sprite.spin = kind == 3 ? between(level, -2, 2) : 0;
    put(level, sprite);
}

static Shape *bot_shape(Level *level, int kind, double height) {
    if (kind == 0)
        return make_shape(
            level, (ShapeDef){SHAPE_RECT, .points = &(Vec2){-6, -height}, .size = {12, height}});
    const ShapeChild parts[] = {
        {{SHAPE_BOX, .size = {12, height - 6}}, .offset = {0, -3 - height / 2}},
        {{SHAPE_CIRCLE, .radius = 6}, .offset = {0, -6}}};
    if (kind == 3)
        return make_shape(level, (ShapeDef){SHAPE_COMPOUND, .count = 2, .children = parts});
    ShapeDef def = kind == 1 ? POINTS_DEF(SHAPE_CAPSULE, {0, -6}, {0, 6 - height})
                             : POINTS_DEF(SHAPE_POLYGON, {-4, 0}, {-6, -4}, {-6, -height},
                                          {6, -height}, {6, -4}, {4, 0});
    def.radius = kind == 1 ? 6 : 0;
    return make_shape(level, def);
}

static void add_bots(Level *level, bool renumbered) {
    Sprite sprites[LEVEL_BOTS];
    for (uint32_t i = 0; i < LEVEL_BOTS; i++) {
        Bot *bot = &level->bots[i];
        int kind = (int)random_below(&level->random, 6) % 4;
        *bot =
            (Bot){FIRST_BOT + (renumbered ? (5 * i + 3) % LEVEL_BOTS : i),
                  bot_shape(level, kind, 24), bot_shape(level, kind, 13), .by_calls = i % 4 == 3};
        Sprite *sprite = &sprites[i];
        *sprite = sprite_default(bot->id);
        sprite->pos = (Vec2){40 + 56.0 * i, 48};
        sprite->traits.shape = bot->standing;
        sprite->traits.walks = true;
        sprite->traits.walker = walker_default(bot->standing, UP);
        sprite->traits.walker.gravity = i % 2 == 0;
    }
    for (uint32_t i = 0; i < LEVEL_BOTS; i++)
        put(level, sprites[renumbered ? LEVEL_BOTS - 1 - i : i]);
}

void level_open(Level *level, uint64_t seed, bool renumbered) {
    *level = (Level){.random.seed = seed};
    WorldSettings settings = {
        .rules = tested_rules(), .rate = RATE, .gravity = {0, GRAVITY}, .sleep = true};
    level->world = world_create(&level->heap, settings, backend_fastest());
    assert_non_null(level->world);
    add_map(level);
    add_scenery(level);
    for (int i = 0; i < LEVEL_MACHINES; i++)
        add_machine(level, &level->machines[i], i % 4);
    for (uint32_t i = 0; i < LEVEL_CRATES; i++) {
        ShapeDef def = i == 0 ? (ShapeDef){SHAPE_CIRCLE, .radius = 8}
                              : box_between(level, (Vec2){12, 12}, (Vec2){24, 24});
        Sprite crate = add(level, FIRST_CRATE + i, SPRITE_DYNAMIC, def, (Vec2){68 + 56.0 * i, 64});
        crate.traits.density = one_in(level, 3) ? between(level, 0.05, 20) : 1;
        put(level, crate);
    }
    add_bots(level, renumbered);
    world_commit(level->world);
}

void level_close(Level *level) {
    world_destroy(level->world);
    for (int i = 0; i < LEVEL_BOTS; i++) {
        shape_release(level->bots[i].standing);
        shape_release(level->bots[i].crouching);
    }
    assert_int_equal(level->heap.used_bytes, 0);
}

static void drive_machine(Level *level, const Machine *machine) {
    Sprite sprite = level_sprite(level, machine->id);
    Vec2 vel = vec_scale(machine->vel, level->tick / machine->half_period % 2 ? -1 : 1);
    if (machine->by_target) {
        sprite.marks |= MARK_TO;
        sprite.pending.to = vec_add_scaled(sprite.pos, vel, 1.0 / RATE);
    } else if (vec_equal(sprite.vel, vel)) {
        return;
    } else {
        sprite.vel = vel;
    }
    put(level, sprite);
}

static void crouch_or_stand(Level *level, const Bot *bot) {
    const Sprite old = level_sprite(level, bot->id);
    Sprite sprite = old;
    sprite.traits.shape =
        shapes_equal(old.traits.shape, bot->standing) ? bot->crouching : bot->standing;
    put(level, sprite);
    assert_true(
        walker_after_change(level->world, world_find(level->world, bot->id), &old, &(Error){0}));
}

static void drive_bot(Level *level, Bot *bot) {
    if (one_in(level, 90))
        crouch_or_stand(level, bot);
    Sprite sprite = level_sprite(level, bot->id);
    if (one_in(level, 45))
        bot->vel.x = one_in(level, 4) ? 0 : one_in(level, 2) ? 150 : -150;
    double fall = sprite.ground ? 0 : real_min(bot->vel.y, 500);
    bot->vel.y = sprite.traits.walker.gravity ? sprite.vel.y : fall + (double)GRAVITY / RATE;
    if (one_in(level, 30) && sprite.ground)
        bot->vel.y = -between(level, 200, 480);
    bool drop = one_in(level, 60);
    if (bot->by_calls) {
        Walk walk;
        assert_true(walker_walk(level->world, world_find(level->world, bot->id),
                                (WalkOrder){vec_scale(bot->vel, 1.0 / RATE), drop}, &walk,
                                &(Error){0}));
    } else {
        sprite.vel = bot->vel;
        sprite.drop = drop;
        put(level, sprite);
    }
}

void level_make_calls(Level *level) {
    for (int i = 0; i < LEVEL_MACHINES; i++)
        drive_machine(level, &level->machines[i]);
    for (int i = 0; i < LEVEL_BOTS; i++)
        drive_bot(level, &level->bots[i]);
    world_commit(level->world);
}

void level_tick(Level *level) {
    assert_true(world_step(level->world, &(Error){0}));
    level->tick++;
}
