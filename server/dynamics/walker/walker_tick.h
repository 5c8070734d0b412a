// The walkers' part of a tick under rules 2.
#pragma once

#include "world/world.h"

// Lives for one tick, and starts zeroed.
typedef struct WalkerTick {
    World *world;
    struct Turn *turns; // by the index of the walker's Move
    uint32_t *order;    // of those indexes: a walker comes after the one that it stands on
    size_t count;
    size_t first_touch, touch_end; // the touches made before the solver
} WalkerTick;

// Moves the walkers, after the kinematic sprites and before the solver. False if memory runs out.
bool walkers_move(WalkerTick *tick, World *world);
// These two go round the solver, to put the walkers' weight on dynamic sprites. The second must
// follow even if that fails. Both take a tick in which no walkers have moved.
bool walkers_load_bodies(const WalkerTick *tick);
void walkers_unload_bodies(const WalkerTick *tick);
// Once dynamic sprites have moved, follows those that a walker stands on or pushes.
bool walkers_follow(const WalkerTick *tick);
