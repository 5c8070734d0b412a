// Planning the walkers' turns in a tick, and their order.
#pragma once

#include "base/limits.h"
#include "dynamics/walker/tick_state.h"
#include "world/state.h"

// Starts each walker's turn, and lists them in `keys`, which has room. False if memory runs out.
bool turns_plan(WalkerTick *tick, KeyedArray *keys);

// Fills `tick->order` with the walkers in `keys` and those that they stand on. Returns how many, or
// 0 if memory runs out.
size_t turns_order(WalkerTick *tick, KeyedArray *keys);

static inline Turn *turn_of(const WalkerTick *tick, Slot slot) {
    return &tick->turns[tick->world->sprites.move[slot]];
}

static inline bool is_walker(const World *world, Slot slot) {
    return slot != NO_SLOT && (world_flags(world, slot) & IS_WALKER);
}

static inline bool is_body(const World *world, Slot slot) {
    return slot != NO_SLOT && (world_flags(world, slot) & IS_DYNAMIC);
}

static inline Vec2 gravity_on(const World *world, Slot slot) {
    return vec_scale(world->settings.gravity, world_profile(world, slot)->gravity_scale);
}

static inline Vec2 shift_in_tick(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move ? vec_sub(world->sprites.pose[slot].pos, move->pose.pos) : (Vec2){0, 0};
}

static inline void walker_set_vel(World *world, Slot slot, Vec2 vel) {
    world->sprites.motion[slot].vel =
        (Vec2){real_clamp(vel.x, -LIMIT_COORDINATE, LIMIT_COORDINATE) + 0.0,
               real_clamp(vel.y, -LIMIT_COORDINATE, LIMIT_COORDINATE) + 0.0};
}
