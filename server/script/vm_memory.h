// The memory of one Lua state, which can be saved and put back as a whole. Lua keeps all that it
// knows in what it allocates, so putting the bytes back undoes whatever a script did, even from the
// middle of an error, and nothing needs collecting or closing.
#pragma once

#include "base/heap.h"

#include <stdbool.h>

enum {
    VM_SIZE_CLASSES = 64,
};

// (VmMemory){.heap = heap} is empty.
typedef struct VmMemory {
    Heap *heap;
    struct VmBlock *newest;
    size_t saved_bytes;
    void *free_lists[VM_SIZE_CLASSES]; // of small pieces, by size
} VmMemory;

// Like realloc, given the old size. It never fails to shrink, and frees at a size of 0.
void *vm_memory_resize(VmMemory *memory, void *piece, size_t old_size, size_t size);

// Call it once. False if memory runs out.
bool vm_memory_save(VmMemory *memory);
// Frees the blocks that were added since the save. The state is unusable until it is restored.
void vm_memory_trim(VmMemory *memory);
void vm_memory_restore(VmMemory *memory);
// Leaves it empty.
void vm_memory_free(VmMemory *memory);
