// Moving a walker that is pushed, and with it the walkers in its way.
#pragma once

#include "dynamics/walker/query/cast.h"

// Moves the walker `distance` further along a unit vector. It slides along what it meets, unless
// that takes it much further aside. If it is stopped short, returns false and sets `blocker`.
bool character_push(Character *character, Vec2 direction, double distance, CastHit *blocker);

// The same for another walker, which this one presses on. Returns whether it moved.
bool character_push_other(Character *character, Slot other, Vec2 direction, double distance);
