// Walkers, the character controller: kinematic sprites that slide along solids, climb slopes and
// steps, and keep to the ground. These are the edits that calls make; walker_tick.h has the tick.
// Like other edits, each can fail only with ERROR_LIMIT, and is undone by a rollback.
#pragma once

#include "dynamics/walker/walk.h"

// The settings that a walker of this shape has when the client gives only `up`.
Walker walker_default(const Shape *shape, Vec2 up);

// Moves a walker now, with its riders, and pushes the dynamic sprites in its way. If `walk->pos` is
// out of range, the caller must roll back.
bool walker_walk(World *world, Slot slot, WalkOrder order, Walk *walk, Error *error);

// For a walker whose pose or shape a call has just changed from `old`.
bool walker_after_change(World *world, Slot slot, const Sprite *old, Error *error);

// If this sprite is a walker with no ground, gives it the one that it has been put on.
bool walker_find_ground(World *world, uint32_t id, Error *error);
