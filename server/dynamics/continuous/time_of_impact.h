// Where a fast solid pair would cross into each other during the rest of a tick.
#pragma once

#include "geometry/casts/sweep.h"
#include "world/world.h"

typedef struct Crossing {
    Slot a, b;
    uint32_t part_a, part_b;
    Hit hit;        // at a fraction of the whole tick
    bool is_buried; // in a seam, so that the normal is that of the face above it
} Crossing;

// The first since either sprite last bounced. A graze that stays within the solver's margin is
// none.
bool crossing_find(World *world, Slot a, Slot b, Crossing *crossing);
