// What counts as a step: a corner or a short, steep face, with ground on top that is no more than
// `step` above the floor before it. Heights are measured from the walker's lowest point.
#pragma once

#include "dynamics/walker/query/cast.h"

// The greatest height that the top of the step which the walker has hit may have.
double step_limit(Character *character, const CastHit *riser);

// How far a hit is above the walker's lowest point.
double step_height_of(const Character *character, const CastHit *hit);

// Whether the walker has hit ground, or a step, whose top is no higher than `limit`. If so,
// `normal` is that top's.
bool step_find_top(Character *character, const CastHit *hit, double limit, Vec2 *normal);

// Takes a walker that has risen by `rise` in front of a step across, and down on to it. Returns the
// share of `across` that it went, or 0 if it found no footing.
double step_mount(Character *character, const CastHit *riser, Vec2 across, double rise,
                  double limit);
