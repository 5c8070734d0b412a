#include "base/arena.h"

#include <stdint.h>

enum {
    LINE_BYTES = 64,
};

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    char *next, *end;
} ArenaBlock;

static ArenaBlock *block_create(Heap *heap, size_t bytes, ArenaBlock *older) {
    ArenaBlock *block = heap_resize(heap, NULL, 1, sizeof(ArenaBlock) + LINE_BYTES + bytes);
    if (!block)
        return NULL;
    char *start = (char *)(block + 1);
    start += -(uintptr_t)start % LINE_BYTES;
    *block = (ArenaBlock){older, start, start + bytes};
    return block;
}

void *arena_take(Heap *heap, Arena *arena, size_t count, size_t item_bytes) {
    size_t bytes = (count * item_bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    ArenaBlock *block = arena->newest;
    if (!block || (size_t)(block->end - block->next) < bytes) {
        size_t expected = block ? 0 : arena->peak_bytes + arena->peak_bytes / 64;
        block = block_create(heap, bytes > expected ? bytes : expected, block);
        if (!block)
            return NULL;
        arena->newest = block;
    }
    arena->taken_bytes += bytes;
    block->next += bytes;
    return block->next - bytes;
}

static void free_blocks(Arena *arena) {
    while (arena->newest) {
        ArenaBlock *older = arena->newest->older;
        heap_free(arena->newest);
        arena->newest = older;
    }
}

void arena_reset(Arena *arena) {
    if (arena->taken_bytes > arena->peak_bytes)
        arena->peak_bytes = arena->taken_bytes;
    if (arena->newest && arena->newest->older)
        free_blocks(arena);
    if (arena->newest)
        arena->newest->next -= arena->taken_bytes;
    arena->taken_bytes = 0;
}

void arena_free(Arena *arena) {
    free_blocks(arena);
    *arena = (Arena){0};
}
