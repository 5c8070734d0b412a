// Walkers: kinematic sprites that slide along solids, climb slopes and steps, and keep to the
// ground. Walking only reads the world; the caller applies the outcome.
#pragma once

#include "dynamics/walker/walk.h"

// Walks from the sprite's present pose.
Walk walker_walk(World *world, Slot slot, WalkOrder order);

// The settings that a walker of this shape has when the client gives only `up`.
Walker walker_default(const Shape *shape, Vec2 up);
