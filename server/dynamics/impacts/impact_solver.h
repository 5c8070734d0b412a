// Finds the impulses of impacts, with friction and restitution.
#pragma once

#include "dynamics/impacts/impact.h"

enum {
    MOST_IMPACTS_AT_ONCE = 8,
};

// A rebound that gravity, or the contact's load, would undo within this many ticks is left out. So
// a bouncing ball comes to rest, and a pile does not simmer.
#define BOUNCE_TICKS 1.5

// Sets the impact's materials and rebounds from the present velocities, and returns whether the
// sprites approach at all. `ahead_s` is how far those velocities are ahead of the impact. `load` is
// the acceleration with which the sprites were already pressed together.
bool impact_aim(const World *world, Impact *impact, double ahead_s, double load);

// Solves impacts that have been aimed, together, and sets the velocities of their dynamic sprites.
// Momentum is kept, and energy grows only by a restitution above 1.
void impacts_solve(World *world, Impact *impacts, size_t count);
