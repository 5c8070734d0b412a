// What a tick keeps of each walker from one round to the next.
#pragma once

#include "world/world.h"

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

// Lives for one tick, and starts zeroed.
typedef struct WalkerTick {
    World *world;
    Turn *turns;     // by the index of the walker's Move
    uint32_t *order; // of those indexes: a walker comes after the one that it stands on
    size_t count;
    size_t first_touch, touch_end; // the touches made before the solver
} WalkerTick;
