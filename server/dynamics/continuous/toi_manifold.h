// The contact points at a time of impact. A sweep gives one point of one pair of parts. But a box
// lands flat on two corners, a table on both legs, and a box across a seam on both sides of it.
// With an impulse at one point alone, each would spin away.
#pragma once

#include "dynamics/continuous/time_of_impact.h"
#include "dynamics/impacts/impact.h"

Impact toi_impact(World *world, const TimeOfImpact *toi);
// Notes a solved impact for the tick's contact events. False if memory runs out.
bool toi_add_touch(World *world, const TimeOfImpact *toi, const Impact *impact);
