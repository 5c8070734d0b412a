// Gives their impulses to the impacts that sweeps have found.
#pragma once

#include "dynamics/continuous/time_of_impact.h"

// A zeroed one is ready for a tick.
typedef struct ToiImpacts {
    struct WallImpact **walls; // each body's last, by Move; NULL until there is any
} ToiImpacts;

// Solves one impact, or two of one moment, and notes them for the contact events. Their bodies must
// be awake. False if memory runs out.
bool toi_impacts_apply(World *world, ToiImpacts *state, const TimeOfImpact *tois, size_t count);
