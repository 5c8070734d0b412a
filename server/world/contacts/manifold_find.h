// The narrow phase for one pair of convex parts: builds their manifold from their geometry.
#pragma once

#include "world/contacts/manifold.h"

// Fills in the geometry from the found pose and the parts. False if they are too far apart, and
// then the first separation is at most their distance.
bool manifold_find(const World *world, const PairFrame *frame, Manifold *manifold);
// Finds the manifold afresh, along a normal in the reference's frame. Neither part may be a circle.
bool manifold_find_along(const World *world, const PairFrame *frame, Vec2 normal,
                         Manifold *manifold);
// Whether, when the manifold was found, the middle of the incident's part lay further along a
// direction in the reference's frame than the middle of the reference's.
bool manifold_was_beyond(const World *world, const PairFrame *frame, const Manifold *manifold,
                         Vec2 direction);
// Warm starting: takes over the impulses of the manifold that it replaces.
void manifold_inherit(Manifold *manifold, const Manifold *old);
