// Walkers move in three rounds, each in the order of turn_order.h.
//
// 1. Those near a kinematic solid are carried and pushed by it.
// 2. Each is carried by the walker that it stands on, and makes its own move. Dynamic sprites are
//    still where the tick found them, and get an impulse if they are in the way.
// 3. After the solver, each is carried by a dynamic ground, and makes what is left of a move that a
//    dynamic sprite blocked, as far as that has given way.
#include "dynamics/walker/walker_tick.h"

#include "dynamics/walker/body_push.h"
#include "dynamics/walker/motion/depenetrate.h"
#include "dynamics/walker/motion/ride.h"
#include "dynamics/walker/motion/slide.h"
#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"
#include "dynamics/walker/touches.h"
#include "dynamics/walker/turn_order.h"
#include "dynamics/walker/turns.h"
#include "world/internal.h"

static bool is_pushing(const Character *character) {
    for (uint32_t i = 0; i < character->hit_count; i++)
        if (character->hits[i].pushes)
            return true;
    return false;
}

// Hides from the solver the part of this shift that goes into dynamic sprites.
static void withhold(Character *character, Vec2 shift) {
    World *world = character->world;
    if (world->sprites.dynamic_count == 0)
        return;
    Vec2 *withheld = &world->moves.withheld[world->sprites.move[character->slot]];
    *withheld = vec_add(*withheld, bodies_shift_into(character, shift));
}

static bool end_turn(Character *character, Turn *turn, bool is_last) {
    character_store(character);
    turn->ground = character->ground;
    if (is_last)
        turn->walked_to = character->pose.pos;
    return !character->out_of_memory && touches_add(character, is_last);
}

static bool ride_kinematics(const WalkerTick *tick, Turn *turn) {
    Character character;
    character_load(&character, tick->world, turn->slot);
    bool was_crushed = character.crushed;
    Ride ride = character_ride(&character, MOVERS_KINEMATIC,
                               !(world_flags(tick->world, turn->slot) & MARK_TO));
    turn->carried = ride.carried;
    turn->overrun = ride.crushed && !was_crushed;
    if (is_pushing(&character))
        turn->blocked = vec_rejection(ride.blocked, character.up);
    bodies_push(&character, character.ground);
    withhold(&character, vec_rejection(turn->carried, character.up));
    return end_turn(&character, turn, false);
}

// Updates the proxies of the kinematic sprites, and returns whether there are any.
static bool update_kinematic_proxies(World *world) {
    bool any = false;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        const Move *move = &world->moves.all.items[i];
        uint32_t flags = world_flags(world, move->slot);
        bool is_mover = !(flags & (IS_DYNAMIC | IS_SENSOR | IS_WALKER));
        if (is_mover ||
            ((flags & IS_WALKER) && move->motion.angle != world->sprites.motion[move->slot].angle))
            broad_phase_update_proxy(world, move->slot);
        any |= is_mover;
    }
    return any;
}

// `keys` lists every walker, and `near` has room for as many.
static bool ride_round(WalkerTick *tick, const KeyedArray *keys, KeyedArray *near) {
    World *world = tick->world;
    for (size_t i = 0; i < keys->count; i++) {
        Keyed item = keys->items[i];
        Turn *turn = &tick->turns[item.value];
        Character character;
        character_load(&character, world, turn->slot);
        if (!character_meets_movers(&character))
            continue;
        character_store(&character);
        turn->ground = character.ground;
        Vec2 shift = turn->ground == NO_SLOT ? (Vec2){0, 0} : shift_in_tick(world, turn->ground);
        item.key = turn_key(character.pose.pos, vec_rejection(shift, character.up));
        near->items[near->count++] = item;
    }
    size_t count = turns_order(tick, near);
    for (size_t i = 0; i < count; i++) {
        Turn *turn = &tick->turns[tick->order[i]];
        if (!ride_kinematics(tick, turn))
            return false;
    }
    return count >= near->count;
}

// What a conveyor adds to the walker's own move.
static Vec2 conveyed(Character *character) {
    const World *world = character->world;
    Ground ground;
    if (character->ground == NO_SLOT ||
        world_profile(world, character->ground)->surface_speed == 0 ||
        !ground_find(character, &ground))
        return (Vec2){0, 0};
    Vec2 velocity = ground_surface_velocity(world, ground.hit.obstacle.slot, ground.normal);
    return vec_scale(vec_rejection(velocity, character->up), 1 / world->settings.rate);
}

// A push that goes the walker's own way replaces that much of its move, and adds nothing to it.
static Vec2 less_push(Vec2 by, Vec2 push) {
    if (vec_is_zero(push))
        return by;
    Vec2 way = vec_unit(push);
    return vec_add_scaled(by, way, -real_clamp(vec_dot(by, way), 0, vec_length(push)));
}

// The part of a move that is worth another try: not its fall, which the ground has taken.
static Vec2 blocked_part(const Character *character, Vec2 by, Vec2 moved) {
    Vec2 rest = vec_sub(by, moved);
    return character_rises(character, by) && vec_dot(rest, character->up) > 0
               ? rest
               : vec_rejection(rest, character->up);
}

static void store_vel(const Character *character) {
    if (!character->has_gravity || world_move(character->world, character->slot)->escaped)
        return;
    Vec2 vel = character->vel;
    if (character->ground != NO_SLOT && !character_rises(character, vel))
        vel = vec_rejection(vel, character->up);
    walker_set_vel(character->world, character->slot, vel);
}

static bool walk(const WalkerTick *tick, Turn *turn) {
    World *world = tick->world;
    Character character;
    character_load(&character, world, turn->slot);
    Vec2 start = character.pose.pos;
    Slot base = character.ground;
    bool has_target = world_flags(world, turn->slot) & MARK_TO;
    Vec2 displaced = vec_sub(start, world_move(world, turn->slot)->pose.pos);
    obstacles_gather(&character, positions_in_reach(&character, turn->by));

    Vec2 by = turn->by;
    Vec2 carry = {0, 0};
    if (has_target) {
        by = less_push(by, displaced);
    } else if (is_walker(world, base)) {
        carry = vec_sub(shift_in_tick(world, base), displaced);
        character_carry(&character, carry);
    } else {
        by = less_push(by, vec_sub(displaced, turn->carried));
    }
    Vec2 moved = vec_sub(character.pose.pos, start);
    character_depenetrate(&character);
    by = has_target ? by : vec_add(by, conveyed(&character));

    Vec2 freed = character.pose.pos;
    Ground ground;
    character_walk(&character, by, world->sprites.status[turn->slot].drop, &ground);
    moved = vec_add(moved, vec_sub(character.pose.pos, freed));
    if (is_pushing(&character)) {
        turn->blocked = vec_add(turn->blocked, blocked_part(&character, vec_add(by, carry), moved));
        bodies_push(&character, base);
    }
    withhold(&character, moved);
    if (is_body(world, character.ground))
        turn->load.point =
            obstacle_bearing_point(&character, &ground.hit.obstacle, ground.hit.normal);
    bool ended = end_turn(&character, turn, true);
    store_vel(&character);
    return ended;
}

bool walkers_move(WalkerTick *tick, World *world) {
    Heap *heap = world->heap;
    size_t count = world->sprites.walker_count;
    KeyedArray keys = {0};
    KeyedArray near = {0};
    tick->world = world;
    tick->first_touch = world->contacts.touches.count;
    if (!arena_array(heap, &world->arena, tick->turns, world->moves.all.count) ||
        !arena_array(heap, &world->arena, world->moves.withheld, world->moves.all.count) ||
        !arena_array(heap, &world->arena, tick->order, count) ||
        !arena_array(heap, &world->arena, keys.items, count) ||
        !arena_array(heap, &world->arena, near.items, count) || !turns_plan(tick, &keys) ||
        (update_kinematic_proxies(world) && !ride_round(tick, &keys, &near)) ||
        turns_order(tick, &keys) == 0)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!walk(tick, &tick->turns[tick->order[i]]))
            return false;
    tick->count = count;
    tick->touch_end = world->contacts.touches.count;
    return true;
}

static Vec2 shift_since_settled(const WalkerTick *tick, Slot slot) {
    return vec_sub(tick->world->sprites.pose[slot].pos, turn_of(tick, slot)->settled);
}

static bool follow_bodies(const WalkerTick *tick, Turn *turn) {
    World *world = tick->world;
    bool is_carried = !(world_flags(world, turn->slot) & MARK_TO);
    bool rides_body = is_body(world, turn->ground) && world_move(world, turn->ground);
    Vec2 carry = {0, 0};
    if (is_carried && is_walker(world, turn->ground))
        carry =
            vec_sub(shift_since_settled(tick, turn->ground), shift_since_settled(tick, turn->slot));
    if (!rides_body && vec_is_zero(carry) && vec_is_zero(turn->blocked))
        return true;

    Character character;
    character_load(&character, world, turn->slot);
    if (rides_body)
        character_ride(&character, MOVERS_GROUND, is_carried);
    character_carry(&character, carry);
    character_depenetrate(&character);
    bodies_back_off(&character, turn->blocked);
    character_walk(&character, turn->blocked, world->sprites.status[turn->slot].drop, &(Ground){0});
    // This only follows the bodies, so it must not strike them or keep them awake.
    Vec2 *withheld = &world->moves.withheld[world->sprites.move[turn->slot]];
    *withheld = vec_add(*withheld, vec_sub(character.pose.pos, turn->settled));
    return end_turn(&character, turn, false);
}

static bool has_moved_on(const WalkerTick *tick, Slot slot) {
    return is_walker(tick->world, slot) &&
           !vec_equal(tick->world->sprites.pose[slot].pos, turn_of(tick, slot)->walked_to);
}

static void find_lasting_touches(const WalkerTick *tick, size_t first, size_t end) {
    const World *world = tick->world;
    for (size_t i = first; i < end; i++) {
        Touch *touch = &world->contacts.touches.items[i];
        Slot walker = is_walker(world, touch->a) ? touch->a : touch->b;
        if (!touch->lasting || has_moved_on(tick, walker))
            touch->lasting = walker_rests_against(world, walker, touch->a ^ touch->b ^ walker);
    }
}

bool walkers_follow(const WalkerTick *tick) {
    World *world = tick->world;
    size_t first_touch = world->contacts.touches.count;
    size_t count = world->sprites.dynamic_count > 0 ? tick->count : 0;
    for (size_t i = 0; i < count; i++) {
        Turn *turn = &tick->turns[tick->order[i]];
        turn->settled = world->sprites.pose[turn->slot].pos;
    }
    for (size_t i = 0; i < count; i++)
        if (!follow_bodies(tick, &tick->turns[tick->order[i]]))
            return false;
    for (size_t i = 0; i < tick->count; i++) {
        const Turn *turn = &tick->turns[tick->order[i]];
        world->sprites.status[turn->slot].crushed |= turn->overrun;
    }
    find_lasting_touches(tick, tick->first_touch, tick->touch_end);
    find_lasting_touches(tick, first_touch, world->contacts.touches.count);
    return true;
}
