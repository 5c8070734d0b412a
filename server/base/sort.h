// A stable sort by 64-bit key, in linear time.
#pragma once

#include "base/array.h"

typedef struct Keyed {
    uint64_t key;
    uint32_t value, extra;
} Keyed;

typedef ARRAY(Keyed) KeyedArray;

// `spare` is working space that the caller keeps for the next sort.
bool keyed_sort(Heap *heap, KeyedArray *array, KeyedArray *spare);

size_t count_keys_below(const void *items, size_t count, size_t item_bytes, uint64_t key);
// A binary search of an array whose items begin with a uint64_t key, and are sorted by it.
#define array_count_keys_below(array, key)                                                         \
    count_keys_below((array)->items, (array)->count, sizeof *(array)->items, key)
