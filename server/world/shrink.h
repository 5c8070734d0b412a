// Gives back the memory that a world needed only for a while, as when a pile first fell. It does so
// at intervals that double, so that a steady world ends up allocating nothing.
#pragma once

#include "world/types.h"

// Call these between ticks. They change no result, and so cannot fail.
void world_shrink(World *world);
void world_shrink_when_due(World *world);
