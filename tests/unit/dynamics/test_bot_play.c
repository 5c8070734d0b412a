// Bots play in sealed random levels. `test_dynamics_bot_play FIRST LAST` runs those seeds, each for
// TICKS_PER_LEVEL ticks.
#include "dynamics/bots/level.h"
#include "geometry/casts/ray_cast.h"
#include "support/tested_rules.h"
#include "world/state.h"

#include <inttypes.h>

enum {
    TICKS_PER_LEVEL = 1000,
    MOST_SPRITES = FIRST_BOT + LEVEL_BOTS,
};

// A point in a bot, whether it stands or crouches.
#define BOT_CORE ((Vec2){0, -6})
#define DEEPEST_TOUCH 1e-3

static uint64_t first_seed = 1, last_seed = 5;

typedef struct Watch {
    Level level;
    Pose poses[MOST_SPRITES]; // before the tick, by id
    bool crushed[MOST_SPRITES];
    // How often each thing has happened, which shows that the bots play.
    uint32_t crushes, stacked, on_machines, on_crates;
} Watch;

#define require(watch, holds, what, id, other)                                                     \
    do {                                                                                           \
        if (!(holds))                                                                              \
            fail_msg("seed %" PRIu64 ", tick %u: %u %s %u", (watch)->level.random.seed,            \
                     (watch)->level.tick, id, what, other);                                        \
    } while (0)

static Pose pose_by_id(const World *world, uint32_t id) {
    return world_pose(world, world_find(world, id));
}

static void remember(Watch *watch) {
    const World *world = watch->level.world;
    for (Slot slot = 0; slot < world->sprites.capacity; slot++) {
        watch->poses[world_id(world, slot)] = world_pose(world, slot);
        watch->crushed[world_id(world, slot)] = world->sprites.status[slot].crushed;
    }
}

static bool is_blocked(const Sprite *solid, Vec2 from, Vec2 to) {
    Ray ray = ray_of(from, vec_sub(to, from));
    return shape_ray(solid->traits.shape, POSE_ORIGIN, &ray, &(Hit){0});
}

// Whether a point of one sprite has gone into or through another, as the other sees it. It may have
// gone straight, or round a corner.
static bool has_entered(const Watch *watch, uint32_t id, Vec2 point, const Sprite *solid) {
    const World *world = watch->level.world;
    Vec2 from = pose_undo(watch->poses[solid->id], pose_apply(watch->poses[id], point));
    Vec2 to = pose_undo(pose_by_id(world, solid->id), pose_apply(pose_by_id(world, id), point));
    const Vec2 ways[] = {from, {from.x, to.y}, {to.x, from.y}};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (!is_blocked(solid, from, ways[i]) && !is_blocked(solid, ways[i], to))
            return false;
    return true;
}

typedef struct Depth {
    Pose poses[2];
    double most;
} Depth;

static bool measure_depth(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                          const Part *b) {
    (void)number_a, (void)number_b;
    Depth *depth = context;
    depth->most =
        real_max(depth->most, -convex_gap(a, depth->poses[0], b, depth->poses[1]).distance);
    return true;
}

// By parts, since the way out of a whole map is long for a crate that is only tight in a slot.
static double depth_in(const Watch *watch, const Sprite *one, const Sprite *other) {
    const World *world = watch->level.world;
    Depth depth = {{pose_by_id(world, one->id), pose_by_id(world, other->id)}, 0};
    shape_visit_part_pairs(one->traits.shape, depth.poses[0], other->traits.shape, depth.poses[1],
                           0, measure_depth, &depth);
    return depth.most;
}

static void check_inside(const Watch *watch, const Sprite *sprite) {
    Vec2 pos = sprite->pos;
    require(watch,
            pos.x > 16 && pos.x < LEVEL_WIDTH - 16 && pos.y > 16 &&
                pos.y < LEVEL_HEIGHT - 16 + DEEPEST_TOUCH,
            "has left level", sprite->id, 0);
}

// A machine cannot be stopped, so it goes through a bot that it crushes. Nothing else does.
static void check_bot(Watch *watch, const Sprite *bot) {
    const Level *level = &watch->level;
    check_inside(watch, bot);
    for (uint32_t id = 1; id <= level->solid_count; id++) {
        Sprite solid = level_sprite(level, id);
        if (!vec_is_zero(solid.traits.one_way))
            continue;
        bool is_excused =
            solid.traits.type == SPRITE_KINEMATIC && (bot->crushed || watch->crushed[bot->id]);
        require(watch, is_excused || !has_entered(watch, bot->id, BOT_CORE, &solid), "has crossed",
                bot->id, id);
        require(watch, bot->crushed || depth_in(watch, bot, &solid) < DEEPEST_TOUCH,
                "is not crushed, and yet is in", bot->id, id);
    }
    for (uint32_t id = FIRST_BOT; id < bot->id; id++) {
        Sprite other = level_sprite(level, id);
        require(watch,
                bot->crushed || other.crushed || depth_in(watch, bot, &other) < DEEPEST_TOUCH,
                "is not crushed, and yet is in", bot->id, id);
    }
    watch->crushes += bot->crushed && !watch->crushed[bot->id];
    watch->stacked += bot->ground >= FIRST_BOT;
    watch->on_crates += bot->ground >= FIRST_CRATE && bot->ground < FIRST_BOT;
    watch->on_machines += bot->ground >= level->machines[0].id && bot->ground < FIRST_CRATE;
}

static bool is_in_machine(const Watch *watch, const Sprite *crate) {
    for (int i = 0; i < LEVEL_MACHINES; i++) {
        Sprite machine = level_sprite(&watch->level, watch->level.machines[i].id);
        if (depth_in(watch, crate, &machine) > 0)
            return true;
    }
    return false;
}

static void check_crate(const Watch *watch, const Sprite *crate) {
    check_inside(watch, crate);
    for (uint32_t id = 1; id < watch->level.machines[0].id; id++) {
        Sprite solid = level_sprite(&watch->level, id);
        if (!vec_is_zero(solid.traits.one_way))
            continue;
        require(watch, !has_entered(watch, crate->id, (Vec2){0, 0}, &solid), "has crossed",
                crate->id, id);
        require(watch,
                depth_in(watch, crate, &solid) < crate->traits.shape->thickness / 2 ||
                    is_in_machine(watch, crate),
                "is left buried in", crate->id, id);
    }
}

static void play(Watch *watch, uint64_t seed) {
    Level *level = &watch->level;
    level_open(level, seed, false);
    while (level->tick < TICKS_PER_LEVEL) {
        remember(watch);
        level_make_calls(level);
        for (uint32_t id = FIRST_BOT; id < FIRST_BOT + LEVEL_BOTS; id++)
            watch->crushed[id] |= level_sprite(level, id).crushed;
        level_tick(level);
        for (uint32_t i = 0; i < LEVEL_BOTS; i++) {
            Sprite bot = level_sprite(level, FIRST_BOT + i);
            check_bot(watch, &bot);
        }
        for (uint32_t i = 0; i < LEVEL_CRATES; i++) {
            Sprite crate = level_sprite(level, FIRST_CRATE + i);
            check_crate(watch, &crate);
        }
    }
    level_close(level);
}

TEST(nothing_leaves_the_level_or_crosses_a_solid) {
    since_rules(2);
    static Watch watch;
    for (uint64_t seed = first_seed; seed <= last_seed; seed++)
        play(&watch, seed);
    print_message("%u crushes; ticks spent on bots %u, on machines %u, on crates %u\n",
                  watch.crushes, watch.stacked, watch.on_machines, watch.on_crates);
    assert_true(watch.crushes > 0 && watch.stacked > 0 && watch.on_machines > 0 &&
                watch.on_crates > 0);
}

static void require_alike(const Level *one, const Level *other, uint32_t id, uint32_t other_id) {
    Sprite first = level_sprite(one, id);
    Sprite second = level_sprite(other, other_id);
    if (!vec_equal(first.pos, second.pos) || !vec_equal(first.vel, second.vel) ||
        first.crushed != second.crushed)
        fail_msg("seed %" PRIu64 ", tick %u: %u differs", one->random.seed, one->tick, id);
}

TEST(renumbering_the_bots_changes_nothing) {
    since_rules(2);
    static Level levels[2];
    for (uint64_t seed = first_seed; seed <= last_seed; seed++) {
        for (int i = 0; i < 2; i++)
            level_open(&levels[i], seed, i == 1);
        while (levels[0].tick < TICKS_PER_LEVEL) {
            for (int i = 0; i < 2; i++) {
                level_make_calls(&levels[i]);
                level_tick(&levels[i]);
            }
            for (int i = 0; i < LEVEL_BOTS; i++)
                require_alike(&levels[0], &levels[1], levels[0].bots[i].id, levels[1].bots[i].id);
            for (uint32_t id = FIRST_CRATE; id < FIRST_CRATE + LEVEL_CRATES; id++)
                require_alike(&levels[0], &levels[1], id, id);
        }
        level_close(&levels[0]);
        level_close(&levels[1]);
    }
}

int main(int argc, char **argv) {
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        last_seed = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_leaves_the_level_or_crosses_a_solid),
        cmocka_unit_test(renumbering_the_bots_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
