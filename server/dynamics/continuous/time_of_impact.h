// Where a fast solid pair would cross into each other during the rest of a tick.
#pragma once

#include "geometry/casts/sweep.h"
#include "world/internal.h"

typedef struct TimeOfImpact {
    Slot a, b;
    uint32_t part_a, part_b;
    Hit hit;               // at a fraction of the whole tick
    bool on_internal_edge; // in a seam, so that the normal is that of the face above it
} TimeOfImpact;

// How deep a body may be pressed into what is not dynamic, under rules that limit it.
static inline float depth_limit_of(const World *world, Slot body) {
    return 0.5F * world->sprites.mass_data[body].half_thickness;
}

// Makes `a` the dynamic sprite; of two, the one with the lower id.
static inline void time_of_impact_order(const World *world, Slot *a, Slot *b) {
    bool both_dynamic = world_flags(world, *a) & world_flags(world, *b) & IS_DYNAMIC;
    if (both_dynamic ? world_id(world, *a) > world_id(world, *b)
                     : !(world_flags(world, *a) & IS_DYNAMIC))
        SWAP(*a, *b);
}

// The first since either sprite last bounced, in the share of the tick that is not hidden. A graze
// that stays within the solver's margin is none. Unless `work` is NULL, the sweeps' is added to it.
bool time_of_impact_find(World *world, Slot a, Slot b, TimeOfImpact *toi, int64_t *work);
