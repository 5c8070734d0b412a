// A sweep meets one pair of parts, but a table lands on both legs, and a box across a seam on both
// sides of it. Struck at one alone, either would spin away.
#pragma once

#include "dynamics/continuous/time_of_impact.h"
#include "dynamics/impacts/impact.h"

// Moves the impact's points out to the ends of all that strikes flat at the same moment.
void toi_manifold_widen(World *world, const TimeOfImpact *toi, Impact *impact);
