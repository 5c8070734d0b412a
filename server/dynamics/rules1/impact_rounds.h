// The impacts of rules 1, which are solved in a fixed number of rounds.
#pragma once

#include "dynamics/impacts/impact.h"

// Works out the rebounds from the present velocities, and returns whether the sprites approach
// fast enough to bounce. `ahead_s` is how far those velocities are ahead of the impact.
bool rules1_impact_aim(const World *world, Impact *impact, double ahead_s);

// For rebounds that act only once the sprites have come nearer by `closed`.
void rules1_impact_allow_for_fall(Impact *impact, double closed);

// Stops the approach, with friction. All the impacts are solved together.
void rules1_impacts_absorb(World *world, Impact *impacts, size_t count);
// Then drives the sprites apart at their rebounds.
void rules1_impacts_rebound(World *world, Impact *impacts, size_t count);
