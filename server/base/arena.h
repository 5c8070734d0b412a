// Working memory that is given back all at once. It settles into a single block, so work that
// repeats allocates nothing. A zeroed one is empty.
#pragma once

#include "base/heap.h"

typedef struct Arena {
    struct ArenaBlock *newest;
    size_t taken_bytes, peak_bytes;
} Arena;

// Not zeroed; aligned to a cache line. NULL if memory runs out.
void *arena_take(Heap *heap, Arena *arena, size_t count, size_t item_bytes);
#define arena_array(heap, arena, pointer, count)                                                   \
    (((pointer) = arena_take(heap, arena, count, sizeof *(pointer))) != NULL)

void arena_reset(Arena *arena);
void arena_free(Arena *arena);
