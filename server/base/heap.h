// Counted memory. Everything allocates from a Heap that it was handed, so that one limit can bound
// a server or a single upload, and a test can fail any allocation. Safe to share between threads.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

// A zeroed Heap is ready and has no limit.
typedef struct Heap {
    struct Heap *parent; // is charged too, if set
    size_t limit_bytes;  // 0 for none
    // The last part of the limit, which only a child that holds an eighth as much or less may use.
    size_t reserve_bytes;
    atomic_size_t used_bytes;
    atomic_size_t allocations;
    size_t failing_allocation; // the allocation with this number fails; 0 for none
} Heap;

// Gives a parent to a heap that has none, and charges it for all that the heap holds, even past its
// limit. Nobody else may be using the heap.
void heap_attach(Heap *heap, Heap *parent);

// Zeroed and aligned to 16 bytes. NULL if the heap or the system refuses.
// With a `heap` of NULL the block is not counted, which is for the one that holds the first heap.
void *heap_alloc(Heap *heap, size_t count, size_t item_bytes);

// Like realloc: `block` may be NULL, added bytes are not zeroed, and failure leaves it as it was.
void *heap_resize(Heap *heap, void *block, size_t count, size_t item_bytes);

// The size that the block was asked for with.
size_t heap_block_bytes(const void *block);

// A block knows its heap, which must outlive it. Takes NULL.
void heap_free(void *block);
