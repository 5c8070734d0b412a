// Whether a one-way ledge meets a sprite, or lets it pass. That is decided once, when the two
// first come together, and holds until they part.
#pragma once

#include "geometry/sweep.h"
#include "world/world.h"

// Cosines with the ledge's direction: a normal above the first is on its solid face, and one
// below the second is on its side.
#define LEDGE_FACING 0.5
#define LEDGE_SIDEWAYS 0.25

// In all of these, at least one of the sprites is a ledge.

// For a first touch, at a fraction of this tick.
bool ledges_admit_hit(const World *world, Slot a, Slot b, const Hit *hit);
// For two sprites that have met during this tick.
bool ledges_admit_sprites(const World *world, Slot a, Slot b);
// For two of their parts. If one has just `emerged` from the other, only where it is now counts.
bool ledges_admit_parts(const World *world, Slot a, uint32_t part_a, Slot b, uint32_t part_b,
                        bool emerged);

// The unit vector along which a pair with a ledge in it is reported, from b towards a.
Vec2 ledges_direction(const World *world, Slot a, Slot b);
