#include "base/array.h"

#include <assert.h>
#include <string.h>

static char *resize(Heap *heap, void *items_address, size_t *capacity, size_t wanted,
                    size_t item_bytes) {
    char *items;
    memcpy(&items, items_address, sizeof items);
    items = heap_resize(heap, items, wanted, item_bytes);
    if (!items)
        return NULL;
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return items;
}

bool array_extend(Heap *heap, void *items_address, size_t count, size_t wanted, size_t item_bytes) {
    assert(wanted >= count);
    size_t capacity;
    char *items = resize(heap, items_address, &capacity, wanted, item_bytes);
    if (items)
        memset(items + count * item_bytes, 0, (wanted - count) * item_bytes);
    return items;
}

void array_shrink(Heap *heap, void *items_address, size_t *capacity, size_t wanted,
                  size_t item_bytes) {
    if (wanted < *capacity)
        resize(heap, items_address, capacity, wanted, item_bytes);
}

bool array_grow(Heap *heap, void *items_address, size_t *capacity, size_t wanted,
                size_t item_bytes) {
    // Growing by an eighth keeps pushes amortised and wastes little on arrays that live long.
    size_t grown = *capacity + *capacity / 8 + 8;
    return resize(heap, items_address, capacity, grown > wanted ? grown : wanted, item_bytes);
}
