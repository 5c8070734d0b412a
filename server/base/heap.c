#include "base/heap.h"

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

typedef struct Header {
    alignas(16) Heap *heap;
    size_t bytes;
} Header;

static void refund(Heap *heap, const Heap *stop, size_t bytes) {
    for (; heap != stop; heap = heap->parent)
        atomic_fetch_sub_explicit(&heap->used_bytes, bytes, memory_order_relaxed);
}

static bool charge(Heap *heap, size_t bytes) {
    size_t child_bytes = SIZE_MAX;
    for (Heap *at = heap; at; at = at->parent) {
        size_t number = atomic_fetch_add_explicit(&at->allocations, 1, memory_order_relaxed) + 1;
        size_t used = atomic_fetch_add_explicit(&at->used_bytes, bytes, memory_order_relaxed);
        size_t barred_bytes = child_bytes > at->reserve_bytes / 8 ? at->reserve_bytes : 0;
        child_bytes = used + bytes;
        bool over =
            bytes > 0 && at->limit_bytes > 0 && used + bytes + barred_bytes > at->limit_bytes;
        if (over || number == at->failing_allocation) {
            refund(heap, at->parent, bytes);
            return false;
        }
    }
    return true;
}

void heap_attach(Heap *heap, Heap *parent) {
    assert(!heap->parent);
    heap->parent = parent;
    for (Heap *at = parent; at; at = at->parent)
        atomic_fetch_add(&at->used_bytes, atomic_load(&heap->used_bytes));
}

// Large arrays are read all over, and with small pages most of that time goes on finding the page.
static void ask_for_huge_pages(const Header *header) {
#ifdef MADV_HUGEPAGE
    const size_t huge_page_bytes = 2 << 20;
    size_t into_page = (uintptr_t)header % (size_t)getpagesize();
    if (header->bytes >= huge_page_bytes)
        madvise((char *)header - into_page, header->bytes + into_page, MADV_HUGEPAGE);
#else
    (void)header;
#endif
}

static void *obtain(Heap *heap, Header *old, size_t count, size_t item_bytes, bool zeroed) {
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 4)
        return NULL;
    bytes += sizeof(Header);
    size_t old_bytes = old ? old->bytes : 0;
    size_t growth = bytes > old_bytes ? bytes - old_bytes : 0;
    if (!charge(heap, growth))
        return NULL;
    Header *header = zeroed ? calloc(1, bytes) : realloc(old, bytes);
    if (!header) {
        refund(heap, NULL, growth);
        return NULL;
    }
    if (bytes < old_bytes)
        refund(heap, NULL, old_bytes - bytes);
    *header = (Header){heap, bytes};
    ask_for_huge_pages(header);
    return header + 1;
}

void *heap_alloc(Heap *heap, size_t count, size_t item_bytes) {
    return obtain(heap, NULL, count, item_bytes, true);
}

void *heap_resize(Heap *heap, void *block, size_t count, size_t item_bytes) {
    Header *old = block ? (Header *)block - 1 : NULL;
    assert(!old || old->heap == heap);
    return obtain(heap, old, count, item_bytes, false);
}

size_t heap_block_bytes(const void *block) {
    return ((const Header *)block - 1)->bytes - sizeof(Header);
}

void heap_free(void *block) {
    if (!block)
        return;
    Header *header = (Header *)block - 1;
    refund(header->heap, NULL, header->bytes);
    free(header);
}
