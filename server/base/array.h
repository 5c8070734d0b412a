// Growable arrays of any type. A zeroed one is empty. The macros evaluate `array` more than once.
#pragma once

#include "base/heap.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

// Reserves capacity for `wanted` items in all. False if memory runs out, with the array as it was.
#define array_reserve(heap, array, wanted)                                                         \
    ((wanted) <= (array)->capacity ||                                                              \
     array_grow(heap, &(array)->items, &(array)->capacity, wanted, sizeof *(array)->items))

#define array_push(heap, array, ...)                                                               \
    (array_reserve(heap, array, (array)->count + 1) &&                                             \
     ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

// Adds all the items of another array of the same type.
#define array_append(heap, array, other)                                                           \
    ((other)->count == 0 || (array_reserve(heap, array, (array)->count + (other)->count) &&        \
                             (memcpy((array)->items + (array)->count, (other)->items,              \
                                     (other)->count * sizeof *(array)->items),                     \
                              (array)->count += (other)->count)))

// Frees nearly all of the unused capacity.
#define array_shrink_to_fit(heap, array)                                                           \
    array_shrink(heap, &(array)->items, &(array)->capacity, array_capacity_for((array)->count),    \
                 sizeof *(array)->items)

#define array_free(array)                                                                          \
    (heap_free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

#define CONTAINER_OF(member_pointer, Type, member)                                                 \
    ((Type *)(void *)((char *)(member_pointer)-offsetof(Type, member)))

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped = (a);                                                               \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

typedef ARRAY(uint32_t) U32Array;

// A capacity for this many items that leaves a little to spare.
static inline size_t array_capacity_for(size_t count) {
    return count + count / 32 + 8;
}

// Lengthens a bare block of `count` items with zeroed ones. False if memory runs out.
bool array_extend(Heap *heap, void *items_address, size_t count, size_t wanted, size_t item_bytes);

void array_shrink(Heap *heap, void *items_address, size_t *capacity, size_t wanted,
                  size_t item_bytes);
bool array_grow(Heap *heap, void *items_address, size_t *capacity, size_t wanted,
                size_t item_bytes);
