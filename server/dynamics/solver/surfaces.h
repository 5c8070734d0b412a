// Rolling resistance and surface speed. Few rooms have either, so they lie beside the contact
// groups, and only where some contact needs them.
#pragma once

#include "dynamics/solver/contact_solver.h"
#include "world/state.h"

// How fast the two surfaces slide over each other along the tangent, while their sprites are still.
static inline double pair_surface_speed(const World *world, Slot a, Slot b) {
    if (!((world_flags(world, a) | world_flags(world, b)) & HAS_SURFACE_EFFECTS))
        return 0;
    // The outward normals are opposite, so the speeds add up.
    return world_profile(world, a)->surface_speed + world_profile(world, b)->surface_speed;
}

// Gives both sets of groups their `surfaces`, if any contact has one. False if memory runs out.
bool surfaces_load(World *world, ContactGroups *between, ContactGroups *anchored);
