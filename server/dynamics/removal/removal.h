// What a tick removes as it ends: sprites whose ttl has run out, fragile sprites that have hit
// something, and joints that bore more than their `break`.
#pragma once

#include "world/world.h"

// Forgets what the last tick removed. Call it as a tick starts.
void removal_begin(World *world);
// Once the tick's contacts are complete: chooses the sprites, and reserves the memory that the
// commit needs. False if memory runs out.
bool removal_prepare(World *world);
// After the rest of the tick has been committed: counts lifetimes down, and removes.
void removal_commit(World *world);
