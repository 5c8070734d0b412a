// Where a fast solid pair would cross into each other during the rest of a tick.
#pragma once

#include "geometry/casts/sweep.h"
#include "world/world.h"

typedef struct TimeOfImpact {
    Slot a, b;
    uint32_t part_a, part_b;
    Hit hit;               // at a fraction of the whole tick
    bool on_internal_edge; // in a seam, so that the normal is that of the face above it
} TimeOfImpact;

// The first since either sprite last bounced. A graze that stays within the solver's margin is
// none.
bool time_of_impact_find(World *world, Slot a, Slot b, TimeOfImpact *toi);
