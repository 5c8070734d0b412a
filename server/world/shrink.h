// Gives back the memory that a world needed only for a while, as when a pile first fell. It does so
// at intervals that double, so that a steady world ends up allocating nothing.
#pragma once

#include "world/world.h"

typedef struct ShrinkSchedule {
    size_t sprite_count; // when the intervals last started afresh
    uint64_t ticks;      // since then
} ShrinkSchedule;

// Call it between ticks. It changes no result, and so cannot fail.
void world_shrink_when_due(World *world);
