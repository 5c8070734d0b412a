// Collide and slide: a walker's own move, and the move that its ground gives it.
#pragma once

#include "dynamics/walker/query/ground.h"

// The walker's own move, with slopes, steps and snapping, and through ledges if it drops. Sets
// `character->ground`, and fills in `ground` unless that is NO_SLOT.
void character_walk(Character *character, Vec2 by, bool drop, Ground *ground);

// Moves the walker as its ground does. Every solid is a wall.
void character_carry(Character *character, Vec2 shift);
