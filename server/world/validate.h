// Checks the invariants of a world between ticks: that every index, count, cache and running hash
// agrees with the state that it was derived from.
#pragma once

#include "world/types.h"

// Returns a description of the first broken invariant, or NULL. It reads the whole world, and
// neither changes nor allocates anything.
const char *world_find_corruption(const World *world);

// In sanitizer builds, aborts if the world is corrupt; in others, does nothing. world_commit calls
// it, so it follows every call and tick. A large world is checked only every so many times, which
// keeps the mean cost constant.
void world_validate(World *world);
