// Copying a world for another room.
#pragma once

#include "world/types.h"

// A world in the same state, with its caches warm, that shares nothing with `world` and so may go
// to another thread. It may share shapes and data with `spare`, a world of the same heap, which
// saves making them again. `spare` may be NULL. Edits that are not committed cannot be undone in
// the clone. Returns NULL if memory runs out.
World *world_clone(const World *world, Heap *heap, const World *spare);
