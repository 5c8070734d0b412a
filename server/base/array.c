#include "base/array.h"

#include <string.h>

static bool resize(Heap *heap, void *items_address, size_t *capacity, size_t wanted,
                   size_t item_bytes) {
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = heap_resize(heap, items, wanted, item_bytes);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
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
