// Whether a one-way ledge meets a sprite, or lets it pass. That is decided when the two come
// together, and holds until they part.
#pragma once

#include "geometry/casts/sweep.h"
#include "world/contacts/pair_sweep.h"
#include "world/types.h"

// Cosines with the ledge's direction: a normal above the first is on its solid face, and one
// below the second is on its side.
#define LEDGE_FACING 0.5
#define LEDGE_SIDEWAYS 0.25

// In the rest, at least one of the sprites is a ledge.

// Whether two sprites that are not in contact, and do not block each other, meet during this tick.
bool ledges_meet(const World *world, Slot a, Slot b, bool was_passing, Hit *hit);

// For a body's first touch, at a fraction of this tick.
bool ledges_admit_hit(const World *world, Slot a, Slot b, const Hit *hit);
// What slides on from a floor that the ledge carries on has sunk a little, so it meets the side
// first. True if, at the hit, it is no deeper than that under a top that no other part covers. The
// hit then takes that top's normal.
bool ledges_slide_on(const World *world, Slot a, const Part *part_a, Slot b, const Part *part_b,
                     Hit *hit);
// For two parts of a solid pair. If one has just `emerged` from the other, only where it is now
// counts.
bool ledges_admit_parts(const World *world, Slot a, uint32_t part_a, Slot b, uint32_t part_b,
                        bool emerged);

// The unit vector along which a pair with a ledge in it is reported, from b towards a.
Vec2 ledges_direction(const World *world, Slot a, Slot b);
