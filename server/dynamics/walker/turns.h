// What a tick keeps of each walker from one round to the next, and the order of their turns.
#pragma once

#include "base/limits.h"
#include "dynamics/walker/walker_tick.h"
#include "world/state.h"

// What walkers with gravity put on the sprite that bears them.
typedef struct Load {
    double mass;
    Vec2 weight;
    Vec2 point;
} Load;

typedef struct Turn {
    Slot slot;
    Slot ground;   // as its last turn left it
    uint32_t next; // while the order is made: the rider that waits for this walker
    bool ordered;
    bool overrun;   // a crush has begun in this tick, and is reported even if it has ended too
    Vec2 by;        // its own move
    Vec2 way;       // where that and its ground are about to take it
    Vec2 carried;   // by a kinematic ground
    Vec2 blocked;   // what is left for round 3
    Vec2 walked_to; // where its own move left it, from where another walker may push it on
    Vec2 settled;   // its position after round 2
    Load load;
} Turn;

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
