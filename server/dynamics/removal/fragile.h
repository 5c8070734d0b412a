// Which fragile sprites a tick breaks, and which of its contacts they then never make.
#pragma once

#include "world/world.h"

// Call it when the tick's contacts are complete. It takes out of them what a fragile sprite met
// after it broke, and appends the ids of the broken ones, each once. False if memory runs out.
bool fragile_resolve(World *world, U32Array *broken_ids);
