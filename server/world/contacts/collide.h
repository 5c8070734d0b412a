// The collision pass at the end of a tick.
#pragma once

#include "base/error.h"
#include "world/types.h"

// Finds the contacts at the tick's final poses, for this tick's events and the next tick's solver.
bool contacts_collide(World *world, Error *error);
