// Whether a one-way platform (a ledge) stops a sprite, or lets it pass. That is decided when the
// two come together, and holds until they part.
#pragma once

#include "geometry/casts/sweep.h"
#include "world/contacts/pair_sweep.h"
#include "world/types.h"

// Cosines with the ledge's direction: a normal above the first is on its solid face, and one
// below the second is on its side.
#define LEDGE_FACING 0.5
#define LEDGE_SIDEWAYS 0.25

// In every function below, at least one of the sprites is a ledge.

// Whether two sprites that are not in contact, and do not block each other, meet during this tick.
bool ledges_meet(const World *world, Slot a, Slot b, bool was_passing, Hit *hit);

// Whether the ledge stops a body at its first touch, at a fraction of this tick.
bool ledges_admit_hit(const World *world, Slot a, Slot b, const Hit *hit);
// A body that slides from a floor onto a ledge level with it has sunk a little, so it hits the
// ledge's side first. Returns true if, at the hit, the body is no deeper than that under a top face
// that no other part covers, and gives the hit that face's normal.
bool ledges_slide_on(const World *world, Slot a, const Part *part_a, Slot b, const Part *part_b,
                     Hit *hit);
// Whether two parts of a solid pair collide. If one has just `emerged` from the other, only where
// it is now counts.
bool ledges_admit_parts(const World *world, Slot a, uint32_t part_a, Slot b, uint32_t part_b,
                        bool emerged);

// The unit vector along which a pair with a ledge in it is reported, from b towards a.
Vec2 ledges_direction(const World *world, Slot a, Slot b);
