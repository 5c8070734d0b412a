// A walker's limits on its own motion: max_speed across `up`, and max_rise and max_fall along it.
#pragma once

#include "world/state.h"

static inline bool speed_limit_applies(const World *world, Slot slot) {
    const Walker *walker = &world_profile(world, slot)->walker;
    return (world_flags(world, slot) & HAS_MAX_SPEED) || walker->max_rise.given ||
           walker->max_fall.given;
}

Vec2 speed_limit_velocity(const World *world, Slot slot, Vec2 vel);

// Limits a move to what is left of a tick's allowance, and adds what it takes to `spent`.
Vec2 speed_limit_move(const World *world, Slot slot, Vec2 by, WalkAllowance *spent);
