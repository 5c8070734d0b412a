// A world holds a room's sprites, joints and contacts. This header is what the layers above use:
// a world's life cycle, and with it store/read.h and store/edit.h.
#pragma once

#include "world/backend.h"
#include "world/store/edit.h"
#include "world/store/read.h"

// NULL if memory runs out.
World *world_create(Heap *heap, WorldSettings settings, Backend backend);
// An independent world in the same state, for the same thread: it shares shapes and data.
World *world_copy(World *world, Heap *heap);
// A copy that goes on under newer rules, with nothing woken. NULL if memory runs out.
World *world_carry_forward(World *world, const Rules *rules);
// Takes NULL.
void world_destroy(World *world);

Heap *world_heap(const World *world);
WorldSettings world_settings(const World *world);
// Covers the settings, sprites, joints and contacts. It costs nothing: edits and ticks keep it.
uint64_t world_hash(const World *world);
