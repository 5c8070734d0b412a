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
