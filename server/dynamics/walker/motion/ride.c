// The tick is replayed in steps so short that no solid gets far into the walker. In each the solids
// move on, the ground carries the walker, and depenetration pushes it out of whatever has reached
// it. That one method serves for lifts, pushers and crushers, of any shape, turning or not.
#include "dynamics/walker/motion/ride.h"

#include "dynamics/walker/motion/depenetrate.h"
#include "dynamics/walker/motion/push.h"
#include "dynamics/walker/motion/slide.h"
#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"
#include "world/internal.h"

enum {
    MAX_STEPS = 256,
    EDIT_MARKS = MARK_NEW | MARK_TELEPORTED | MARK_RESHAPED,
};

// The farthest that a solid moves in one step, as a share of the walker's thickness.
#define STEP_SHARE 0.25
// A slender walker counts as having at least this share of its extent for thickness.
#define LEAST_THICKNESS_SHARE 0x1p-4

static double longest_step(const Character *character) {
    const Shape *shape = character->shape;
    return STEP_SHARE *
           real_max(shape->thickness, LEAST_THICKNESS_SHARE * box_extent(shape->bounds));
}

// At least how far the solid's material moves in the whole tick, where the walker is.
static double travel_near(const Character *character, Slot slot) {
    const World *world = character->world;
    const Move *move = world_move(world, slot);
    double turn = fabs(world->sprites.motion[slot].angle - move->motion.angle);
    double arm = vec_length(vec_sub(character->pose.pos, move->pose.pos)) + character->shape->reach;
    return vec_length(vec_sub(world->sprites.pose[slot].pos, move->pose.pos)) + turn * arm;
}

typedef struct MoverSearch {
    const Character *character;
    Box range;
    double travel;
} MoverSearch;

static bool note_mover(void *context, Slot slot) {
    MoverSearch *search = context;
    const Character *character = search->character;
    const World *world = character->world;
    uint32_t flags = world_flags(world, slot);
    if (character_follows(character, slot, flags) && !(flags & IS_SENSOR) &&
        box_meets(search->range, moves_swept_box(world, slot)) &&
        world_pair_meets(world, character->slot, slot))
        search->travel = real_max(search->travel, travel_near(character, slot));
    return true;
}

static bool ground_moves(const Character *character) {
    Slot ground = character->ground;
    return ground != NO_SLOT &&
           character_follows(character, ground, world_flags(character->world, ground));
}

// The travel of the fastest mover that could reach the walker in its next step.
static double fastest_travel(const Character *character) {
    Box own = box_placed(character->shape->bounds, character->pose);
    MoverSearch search = {character, box_grow(own, 2 * longest_step(character)),
                          ground_moves(character) ? travel_near(character, character->ground) : 0};
    if (character->movers == MOVERS_KINEMATIC)
        broad_phase_query_box(character->world, search.range,
                              world_profile(character->world, character->slot)->mask, note_mover,
                              &search);
    return search.travel;
}

static void follow(Character *character, Movers movers, double time) {
    character->movers = movers;
    character->time = time;
    obstacles_forget(character);
}

// Finds the ground again if it may have changed since the last tick.
static void find_starting_ground(Character *character) {
    const World *world = character->world;
    if (character->ground != NO_SLOT &&
        !((world_flags(world, character->slot) | world_flags(world, character->ground)) &
          EDIT_MARKS))
        return;
    Ground ground;
    character->ground = ground_find(character, &ground) ? ground.hit.obstacle.slot : NO_SLOT;
}

bool character_meets_movers(Character *character) {
    follow(character, MOVERS_KINEMATIC, 0);
    bool near = fastest_travel(character) > 0;
    if (near)
        find_starting_ground(character);
    follow(character, MOVERS_NONE, 1);
    return near;
}

// How far the ground's material under the walker has moved since it had this pose.
static Vec2 ground_shift(const Character *character, Pose before) {
    Pose now = solid_pose(character, character->ground);
    Vec2 foot =
        vec_add_scaled(character->pose.pos, character->up, -character_foot_depth(character));
    Vec2 local = pose_undo(before, foot);
    Vec2 turned = vec_sub(rot_apply(now.rot, local), rot_apply(before.rot, local));
    return vec_add(vec_sub(now.pos, before.pos), turned);
}

typedef struct LedgeSearch {
    const Character *character;
    Vec2 pos_before;
    double time_before;
    Obstacle ledge;
    Vec2 facing;
    double depth; // 0 for none
} LedgeSearch;

// A ledge pushes a walker that it has reached with its solid side during this step.
static double note_ledge(void *context, const Obstacle *ledge) {
    LedgeSearch *search = context;
    const Character *character = search->character;
    const World *world = character->world;
    if (!(ledge->flags & IS_LEDGE) || !character_follows(character, ledge->slot, ledge->flags) ||
        obstacle_gap(character, ledge).distance >= -character->tolerance)
        return 1;
    Pose before = moves_pose_at(world, ledge->slot, search->time_before);
    Separation gap = obstacle_gap_between(character, ledge, search->pos_before, before);
    if (gap.distance < -OVERLAP_TOLERANCES * character->tolerance)
        return 1;
    Vec2 facing = ledge_facing(world_profile(world, ledge->slot)->one_way,
                               solid_pose(character, ledge->slot).rot);
    double depth = obstacle_exit(character, ledge, facing);
    bool is_deepest =
        depth > search->depth || (depth > 0 && depth == search->depth &&
                                  obstacle_comes_first(character, ledge, &search->ledge));
    if (is_deepest &&
        obstacle_is_solid_side(character, ledge, vec_add_scaled(character->pose.pos, facing, depth),
                               gap.normal, vec_neg(facing))) {
        search->ledge = *ledge;
        search->facing = facing;
        search->depth = depth;
    }
    return 1;
}

// A ledge never crushes: it passes through a walker that has no room to give way.
static void yield_to_ledge(Character *character, Vec2 pos_before, double time_before) {
    LedgeSearch search = {character, pos_before, time_before, .depth = 0};
    obstacles_visit(character, (Vec2){0, 0}, 0, note_ledge, &search);
    if (search.depth == 0 || character->crushed)
        return;
    CastHit blocker;
    character->passes = PASS_BODIES;
    if (character_push(character, search.facing, search.depth, &blocker))
        character_add_hit(
            character, search.ledge.slot,
            (Hit){0, search.facing, obstacle_point(character, &search.ledge, search.facing)});
    character->passes = 0;
}

Ride character_ride(Character *character, Movers movers, bool carries) {
    follow(character, movers, 0);
    // An overlap that an edit has made may be deep, and a solid must not move on through it.
    if (world_flags(character->world, character->slot) & EDIT_MARKS)
        character_depenetrate(character);
    carries = carries && ground_moves(character);
    Ride ride = {0};
    while (character->time < 1) {
        Vec2 pos = character->pose.pos;
        double time = character->time;
        Pose ground = carries ? solid_pose(character, character->ground) : POSE_ORIGIN;
        double step = longest_step(character) / fastest_travel(character);
        follow(character, movers, real_min(time + real_max(step, 1.0 / MAX_STEPS), 1));
        if (carries) {
            Vec2 shift = ground_shift(character, ground);
            character->passes = PASS_MOVERS;
            character_carry(character, shift);
            character->passes = 0;
            Vec2 moved = vec_sub(character->pose.pos, pos);
            ride.carried = vec_add(ride.carried, moved);
            ride.blocked = vec_add(ride.blocked, vec_sub(shift, moved));
        }
        if (character->world->sprites.ledge_count > 0)
            yield_to_ledge(character, pos, time);
        character_depenetrate(character);
        ride.crushed |= character->crushed;
    }
    character->movers = MOVERS_NONE;
    return ride;
}
