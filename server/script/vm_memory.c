#include "script/vm_memory.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

enum {
    GRAIN_BYTES = 8,
    FIRST_BLOCK_BYTES = 32 << 10,
    LARGEST_BLOCK_BYTES = 1 << 20, // unless one piece needs more
    SPARE_BYTES = 12 << 10,        // with these left after a save, most handlers add no block
};

typedef struct VmBlock {
    struct VmBlock *older;
    size_t size, used;
    char *saved; // NULL if the block is newer than the save
    size_t saved_size;
    alignas(GRAIN_BYTES) char bytes[];
} VmBlock;

static size_t grains_in(size_t size) {
    return (size + GRAIN_BYTES - 1) / GRAIN_BYTES;
}

static bool add_block(VmMemory *memory, size_t size) {
    VmBlock *block = heap_resize(memory->heap, NULL, 1, sizeof *block + size);
    if (!block)
        return false;
    *block = (VmBlock){.older = memory->newest, .size = size};
    memory->newest = block;
    return true;
}

static void *take(VmMemory *memory, size_t grains) {
    if (grains < VM_SIZE_CLASSES && memory->free_lists[grains]) {
        void *piece = memory->free_lists[grains];
        memcpy((void *)&memory->free_lists[grains], piece, sizeof piece);
        return piece;
    }
    size_t size = grains * GRAIN_BYTES;
    VmBlock *block = memory->newest;
    if (!block || block->size - block->used < size) {
        size_t next = block ? 2 * block->size : FIRST_BLOCK_BYTES;
        next = next < LARGEST_BLOCK_BYTES ? next : LARGEST_BLOCK_BYTES;
        if (!add_block(memory, next > size ? next : size))
            return NULL;
        block = memory->newest;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

// A large piece is reused only if it is the last. The budget bounds what the others waste.
static void give_back(VmMemory *memory, char *piece, size_t grains) {
    VmBlock *block = memory->newest;
    if (piece + grains * GRAIN_BYTES == block->bytes + block->used) {
        block->used -= grains * GRAIN_BYTES;
    } else if (grains < VM_SIZE_CLASSES) {
        memcpy(piece, (void *)&memory->free_lists[grains], sizeof(void *));
        memory->free_lists[grains] = piece;
    }
}

void *vm_memory_resize(VmMemory *memory, void *piece, size_t old_size, size_t size) {
    size_t old_grains = piece ? grains_in(old_size) : 0;
    size_t grains = grains_in(size);
    if (grains <= old_grains) {
        if (grains < old_grains)
            give_back(memory, (char *)piece + grains * GRAIN_BYTES, old_grains - grains);
        return grains > 0 ? piece : NULL;
    }
    void *moved = take(memory, grains);
    if (moved && piece) {
        memcpy(moved, piece, old_size);
        give_back(memory, piece, old_grains);
    }
    return moved;
}

bool vm_memory_save(VmMemory *memory) {
    assert(memory->newest && memory->saved_bytes == 0);
    if (memory->newest->size - memory->newest->used < SPARE_BYTES &&
        !add_block(memory, SPARE_BYTES))
        return false;
    for (VmBlock *block = memory->newest; block; block = block->older) {
        block->saved = heap_resize(memory->heap, NULL, 1, block->used);
        if (!block->saved)
            return false;
        memcpy(block->saved, block->bytes, block->used);
        block->saved_size = block->used;
        memory->saved_bytes += block->used;
    }
    return true;
}

static void free_newest(VmMemory *memory) {
    VmBlock *block = memory->newest;
    memory->newest = block->older;
    heap_free(block->saved);
    heap_free(block);
}

void vm_memory_trim(VmMemory *memory) {
    while (!memory->newest->saved)
        free_newest(memory);
}

void vm_memory_restore(VmMemory *memory) {
    for (VmBlock *block = memory->newest; block; block = block->older) {
        memcpy(block->bytes, block->saved, block->saved_size);
        block->used = block->saved_size;
    }
    memset((void *)memory->free_lists, 0, sizeof memory->free_lists);
}

void vm_memory_free(VmMemory *memory) {
    while (memory->newest)
        free_newest(memory);
    *memory = (VmMemory){.heap = memory->heap};
}
