#include "base/array.h"

#include <string.h>

bool array_grow(Heap *heap, void *items_address, size_t *capacity, size_t wanted,
                size_t item_bytes) {
    // Growing by a quarter keeps pushes amortised and wastes little on arrays that live long.
    size_t grown = *capacity + *capacity / 4 + 8;
    if (grown < wanted)
        grown = wanted;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = heap_resize(heap, items, grown, item_bytes);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}
