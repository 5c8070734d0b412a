// The collision pass at the start of a tick, which catches up with the edits since the last tick.
#pragma once

#include "base/error.h"
#include "world/types.h"

// Whether any sprite has been added, removed, teleported or reshaped since the last tick.
bool contacts_need_refresh(const World *world);
// Ends the contacts of removed sprites, and builds manifolds for the added, teleported and reshaped
// ones, so that the solver has them in this tick.
bool contacts_refresh(World *world, Error *error);
