// The walkers' part of a tick under rules 2.
#pragma once

#include "dynamics/walker/tick_state.h"

// Moves the walkers, after the kinematic sprites and before the solver. False if memory runs out.
bool walkers_move(WalkerTick *tick, World *world);
// These two go round the solver, to put the walkers' weight on dynamic sprites. The second must
// follow even if that fails. Both take a tick in which no walkers have moved.
bool walkers_load_bodies(const WalkerTick *tick);
void walkers_unload_bodies(const WalkerTick *tick);
// Once dynamic sprites have moved, follows those that a walker stands on or pushes.
bool walkers_follow(const WalkerTick *tick);
