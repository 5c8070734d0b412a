// An overlap begins shallow, since solids are followed in short steps, so its shortest way out is
// on the walker's own side. The walker is pushed that way, by sweeps. If that is blocked it tries a
// sidestep round the corner of either solid. If that fails too it is crushed, and stays.
//
// A solid that goes on through a crushed walker soon has its shortest way out on the far side. So a
// crushed walker does not move away from what holds it, and takes no long way out while it is held.
#include "dynamics/walker/motion/depenetrate.h"

#include "dynamics/walker/motion/push.h"
#include "dynamics/walker/query/ground.h"
#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"
#include "geometry/casts/ray_cast.h"
#include "world/store/read.h"

enum {
    MAX_OVERLAPS = 8, // that one depenetration deals with
    MAX_LAYERS = 16,  // of obstacles that a straight way out leaves
};

// Two directions are much the same if their cosine is above this.
#define SIMILAR_COSINE 0.7

typedef struct Intrusion {
    Obstacle obstacle;
    Vec2 normal;
    double depth; // 0 for none
} Intrusion;

typedef struct IntrusionSearch {
    const Character *character;
    double below;   // deeper ones are passed over
    Vec2 direction; // if not zero, depths are measured along this
    Intrusion deepest;
} IntrusionSearch;

static inline double offer_intrusion(void *context, const Obstacle *obstacle) {
    IntrusionSearch *search = context;
    const Character *character = search->character;
    Separation gap = obstacle_gap(character, obstacle);
    double depth = -gap.distance;
    if (obstacle_is_free_body(character, obstacle))
        depth -= obstacle_body_depth(character, obstacle, gap);
    if (depth <= OVERLAP_TOLERANCES * character->tolerance || (obstacle->flags & IS_LEDGE))
        return 1;
    if (!vec_is_zero(search->direction))
        depth = obstacle_exit(character, obstacle, search->direction);
    Intrusion *deepest = &search->deepest;
    if (depth > 0 && depth < search->below &&
        (depth > deepest->depth || (depth == deepest->depth &&
                                    obstacle_comes_first(character, obstacle, &deepest->obstacle))))
        *deepest = (Intrusion){*obstacle, gap.normal, depth};
    return 1;
}

static bool find_deepest(Character *character, double below, Vec2 direction, Intrusion *found) {
    IntrusionSearch search;
    search.character = character;
    search.below = below;
    search.direction = direction;
    search.deepest.depth = 0;
    obstacles_visit(character, (Vec2){0, 0}, 0, offer_intrusion, &search);
    if (search.deepest.depth == 0 || character->work_left <= 0)
        return false;
    *found = search.deepest;
    return true;
}

// How far from `from`, along a unit vector, the first free position is. INFINITY if beyond `most`.
static double distance_to_free(Character *character, Vec2 from, Vec2 direction, double most) {
    Vec2 pos = character->pose.pos;
    double distance = 0;
    Intrusion next;
    bool is_free = false;
    for (int layer = 0; !is_free && layer < MAX_LAYERS && distance <= most; layer++) {
        character->pose.pos = vec_add_scaled(from, direction, distance);
        is_free = !find_deepest(character, INFINITY, direction, &next);
        distance += is_free ? 0 : next.depth;
    }
    character->pose.pos = pos;
    return is_free ? distance : INFINITY;
}

// The best way out that has been found: a sweep aside, and then one onward.
typedef struct Escape {
    Vec2 aside, onward;
    double length; // of `aside`; at first the most that it may be
    bool found;
} Escape;

static bool sweep_twice(Character *character, Vec2 first, Vec2 second) {
    CastHit hit;
    return !character_sweep(character, first, &hit) && !character_sweep(character, second, &hit);
}

static void try_escape(Character *character, Vec2 direction, Vec2 onward, Escape *best) {
    Vec2 pos = character->pose.pos;
    double length = distance_to_free(character, vec_add(pos, onward), direction, best->length);
    if (length == INFINITY || (best->found && length == best->length))
        return;
    Vec2 aside = vec_scale(direction, length);
    if (sweep_twice(character, aside, onward))
        *best = (Escape){aside, onward, length, true};
    character->pose.pos = pos;
}

static bool take_escape(Character *character, const Escape *escape) {
    return escape->found && sweep_twice(character, escape->aside, escape->onward);
}

static Vec2 first_axis(const Character *character) {
    return vec_is_zero(character->up) ? (Vec2){0, -1} : character->up;
}

// A walker that is placed with its centre in a solid has no side of its own there, so it leaves
// that solid by the shortest straight way that nothing else blocks.
static bool leave_burial(Character *character, const Intrusion *intrusion) {
    const World *world = character->world;
    uint32_t flags = world_flags(world, character->slot);
    Slot solid = intrusion->obstacle.slot;
    if (character->crushed || !(flags & (MARK_NEW | MARK_TELEPORTED)) || (flags & MARK_RESHAPED) ||
        (intrusion->obstacle.flags & (IS_DYNAMIC | IS_WALKER)) ||
        !shape_contains(world_shape(world, solid), solid_pose(character, solid),
                        pose_apply(character->pose, character->shape->centre)))
        return false;
    character->ignored = solid;
    Escape escape = {.length = INFINITY};
    Vec2 axis = first_axis(character);
    for (int turn = 0; turn < 4; turn++, axis = vec_perp(axis))
        try_escape(character, axis, (Vec2){0, 0}, &escape);
    try_escape(character, intrusion->normal, (Vec2){0, 0}, &escape);
    bool left = take_escape(character, &escape);
    character->ignored = NO_SLOT;
    return left;
}

// Goes round the corner of the intruder, or with `onward` round that of the blocker.
static bool sidestep(Character *character, Vec2 normal, Vec2 onward, Vec2 blocker_normal,
                     double most) {
    Escape escape = {.length = most};
    const Vec2 lines[] = {first_axis(character), vec_perp(first_axis(character)), vec_perp(normal),
                          vec_perp(blocker_normal)};
    for (size_t i = 0; i < 2 * COUNT_OF(lines); i++) {
        Vec2 direction = vec_scale(lines[i / 2], i % 2 ? -1 : 1);
        if (fabs(vec_dot(direction, normal)) > SIMILAR_COSINE)
            continue;
        try_escape(character, direction, (Vec2){0, 0}, &escape);
        if (!vec_is_zero(onward))
            try_escape(character, direction, onward, &escape);
    }
    return take_escape(character, &escape);
}

typedef struct Holders {
    const Character *character;
    const Intrusion *intrusion;
    bool any;    // another solid touches the walker on another side, or is moving through it
    bool behind; // one touches it on the side that it would move away from
} Holders;

static double note_holder(void *context, const Obstacle *obstacle) {
    Holders *holders = context;
    Separation gap = obstacle_gap(holders->character, obstacle);
    double range = character_contact_range(holders->character);
    if (gap.distance > range || ((obstacle->flags & IS_LEDGE) && gap.distance < -range))
        return 1;
    bool same_side = vec_dot(gap.normal, holders->intrusion->normal) > SIMILAR_COSINE;
    bool other_mover =
        (obstacle->flags & IS_MOVING) && obstacle->slot != holders->intrusion->obstacle.slot;
    holders->any |= !same_side || other_mover;
    holders->behind |= same_side && gap.distance >= -range;
    return 1;
}

static bool is_held(Character *character, const Intrusion *intrusion) {
    if (!character->crushed || (intrusion->obstacle.flags & IS_WALKER))
        return false;
    // The back of a moving solid frees the walker by itself.
    Vec2 motion = ground_velocity(character->world, intrusion->obstacle.slot, character->pose.pos);
    if (vec_dot(vec_unit(motion), intrusion->normal) < -SIMILAR_COSINE)
        return true;
    Holders holders = {.character = character, .intrusion = intrusion};
    obstacles_visit(character, (Vec2){0, 0}, character_contact_range(character), note_holder,
                    &holders);
    bool falls = vec_dot(intrusion->normal, character->up) < -SIMILAR_COSINE;
    return holders.behind || (holders.any && !falls && intrusion->depth > character->step);
}

static bool make_room(Character *character, const Intrusion *intrusion, double depth) {
    return (intrusion->obstacle.flags & IS_WALKER) &&
           character_push_other(character, intrusion->obstacle.slot, vec_neg(intrusion->normal),
                                depth);
}

// Of two walkers the upper gives way first, so one that grows lifts its rider.
static bool lift_upper_walker(Character *character, const Intrusion *intrusion) {
    const Obstacle *other = &intrusion->obstacle;
    if (!(other->flags & IS_WALKER) || vec_is_zero(character->up) ||
        !(character_bears(character, other->slot) ||
          character_can_stand_on(character, vec_neg(intrusion->normal))))
        return false;
    Vec2 down = vec_neg(character->up);
    return make_room(character, &(Intrusion){*other, down, 0},
                     obstacle_exit(character, other, down));
}

// Returns whether it made progress.
static bool leave(Character *character, const Intrusion *intrusion) {
    Vec2 normal = intrusion->normal;
    if (lift_upper_walker(character, intrusion))
        return true;
    Vec2 start = character->pose.pos;
    CastHit blocker = {.normal = normal};
    bool held = is_held(character, intrusion);
    bool freed = !held && character_push(character, normal, intrusion->depth, &blocker);
    character_add_hit(character, intrusion->obstacle.slot,
                      (Hit){0, normal, obstacle_point(character, &intrusion->obstacle, normal)});
    double left = intrusion->depth - vec_dot(vec_sub(character->pose.pos, start), normal);
    return freed || make_room(character, intrusion, left) ||
           sidestep(character, normal, vec_scale(normal, held ? 0 : left), blocker.normal,
                    character->step + (character->crushed ? 0 : intrusion->depth));
}

// Reports what holds a crushed walker, which may not have moved against it.
static void report_holders(Character *character, Vec2 normal) {
    Vec2 pos = character->pose.pos;
    character->passes = PASS_OVERLAPS;
    for (int side = -1; side <= 1; side += 2) {
        CastHit hit;
        if (character_sweep(character, vec_scale(normal, side * character_contact_range(character)),
                            &hit))
            character_add_hit(character, hit.obstacle.slot, cast_hit_report(character, &hit, 0));
        character->pose.pos = pos;
    }
}

void character_depenetrate(Character *character) {
    const Vec2 shortest = {0, 0};
    Intrusion intrusion;
    if (!find_deepest(character, INFINITY, shortest, &intrusion) ||
        leave_burial(character, &intrusion)) {
        character->crushed = character->work_left <= 0;
        return;
    }
    uint32_t passes = character->passes;
    character->passes |= PASS_BODIES;
    double below = INFINITY;
    for (int i = 0; i < MAX_OVERLAPS && find_deepest(character, below, shortest, &intrusion); i++)
        if (!leave(character, &intrusion))
            below = intrusion.depth;
    character->crushed = find_deepest(character, INFINITY, shortest, &intrusion);
    if (character->crushed)
        report_holders(character, intrusion.normal);
    character->passes = passes;
}

void character_keep_side(Character *character, Vec2 old_centre) {
    Intrusion intrusion = {.depth = INFINITY};
    for (int i = 0;
         i < MAX_OVERLAPS && find_deepest(character, intrusion.depth, (Vec2){0, 0}, &intrusion);
         i++) {
        Vec2 side = obstacle_side_of(character, &intrusion.obstacle, old_centre);
        if (vec_dot(side, intrusion.normal) >= -SIMILAR_COSINE)
            continue;
        double distance = obstacle_exit(character, &intrusion.obstacle, side);
        CastHit blocker;
        character->ignored = intrusion.obstacle.slot;
        character->crushed |= !character_push(character, side, distance, &blocker);
        character->ignored = NO_SLOT;
    }
}
