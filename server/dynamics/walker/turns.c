#include "dynamics/walker/turns.h"

#include "dynamics/force_fields.h"
#include "dynamics/walker/query/ground.h"
#include "dynamics/walker/speed_limit.h"
#include "dynamics/walker/turn_order.h"

// Applies gravity and the speed limits to the walker's vel, and returns its own move.
static Vec2 plan_move(World *world, Slot slot) {
    double rate = world->settings.rate;
    bool has_target = world_flags(world, slot) & MARK_TO;
    bool limited = speed_limit_applies(world, slot);
    Vec2 vel = world->sprites.motion[slot].vel;
    if (world_profile(world, slot)->walker.gravity && !has_target) {
        Vec2 gravity = gravity_on(world, slot);
        if (force_fields_act_on(world, slot))
            gravity = vec_add(gravity, force_fields_acceleration(world, slot, vel).linear);
        vel = vec_add(vel, (Vec2){gravity.x / rate, gravity.y / rate});
    }
    vel = limited ? speed_limit_velocity(world, slot, vel) : vel;
    walker_set_vel(world, slot, vel);
    Vec2 by = {vel.x / rate, vel.y / rate};
    if (!has_target && !limited)
        return by;
    const PendingInput *pending = sprites_pending_input(&world->sprites, slot);
    WalkAllowance spent = pending->walked;
    by = has_target ? vec_sub(pending->to, world_pose(world, slot).pos) : by;
    return speed_limit_move(world, slot, by, &spent);
}

// Puts the walker next in the order, after those below it that are not there yet.
static void order_stack(WalkerTick *tick, uint32_t index, size_t *count) {
    uint32_t waiting = NO_INDEX;
    while (!tick->turns[index].ordered) {
        Turn *turn = &tick->turns[index];
        turn->ordered = true;
        turn->next = waiting;
        waiting = index;
        if (is_walker(tick->world, turn->ground))
            index = tick->world->sprites.move[turn->ground];
    }
    for (; waiting != NO_INDEX; waiting = tick->turns[waiting].next)
        tick->order[(*count)++] = waiting;
}

static size_t order_stacks(WalkerTick *tick, const KeyedArray *keys) {
    size_t count = 0;
    for (size_t i = 0; i < keys->count; i++)
        order_stack(tick, keys->items[i].value, &count);
    for (size_t i = 0; i < count; i++)
        tick->turns[tick->order[i]].ordered = false;
    return count;
}

size_t turns_order(WalkerTick *tick, KeyedArray *keys) {
    return world_sort(tick->world, keys) ? order_stacks(tick, keys) : 0;
}

static Vec2 way_of(const World *world, const Turn *turn) {
    if (turn->ground == NO_SLOT)
        return turn->by;
    Vec2 up = vec_unit(world_profile(world, turn->slot)->walker.up);
    Vec2 way =
        vec_add_scaled(vec_add(turn->by, shift_in_tick(world, turn->ground)),
                       ground_surface_velocity(world, turn->ground, up), 1 / world->settings.rate);
    return vec_rejection(way, up);
}

static void add_carriers_ways(WalkerTick *tick, const KeyedArray *keys) {
    size_t count = order_stacks(tick, keys);
    for (size_t i = 0; i < count; i++) {
        Turn *turn = &tick->turns[tick->order[i]];
        if (is_walker(tick->world, turn->ground))
            turn->way = vec_add(turn->way, turn_of(tick, turn->ground)->way);
    }
}

bool turns_plan(WalkerTick *tick, KeyedArray *keys) {
    World *world = tick->world;
    bool any_rider = false;
    for (uint32_t i = 0; i < world->moves.all.count; i++) {
        const Move *move = &world->moves.all.items[i];
        if (!is_walker(world, move->slot))
            continue;
        Turn *turn = &tick->turns[i];
        *turn = (Turn){.slot = move->slot,
                       .ground = move->ground ? world_find(world, move->ground) : NO_SLOT,
                       .by = plan_move(world, move->slot)};
        turn->way = way_of(world, turn);
        any_rider |= is_walker(world, turn->ground);
        world->moves.withheld[i] = (Vec2){0, 0};
        keys->items[keys->count++] = (Keyed){world->sprites.header[move->slot].id, i, 0};
    }
    // Sorts are stable, so this one leaves ids to break the ties between walkers in one place.
    if (!world_sort(world, keys))
        return false;
    if (any_rider)
        add_carriers_ways(tick, keys);
    for (Keyed *item = keys->items; item < keys->items + keys->count; item++) {
        const Turn *turn = &tick->turns[item->value];
        item->key = turn_key(world->sprites.pose[turn->slot].pos, turn->way);
    }
    return true;
}
