// A sprite's velocity during a tick, as dynamic bodies feel it.
#pragma once

#include "world/world.h"

typedef struct Velocity {
    Vec2 linear;
    double spin;
} Velocity;

Velocity velocity_of(const World *world, Slot slot);
// Keeps a dynamic sprite within its own speed limit and the range, and rounds it as the solver
// would.
void velocity_set(World *world, Slot slot, Velocity velocity);
