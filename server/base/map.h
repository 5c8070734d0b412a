// A hash table from non-zero 64-bit keys to 32-bit values. A zeroed one is empty. It cannot be
// iterated, because its order must never reach a result.
#pragma once

#include "base/heap.h"

#include <stdbool.h>
#include <stdint.h>

#define MAP_MISSING UINT32_MAX

typedef struct Map {
    struct MapEntry *entries;
    size_t count, capacity;
    uintptr_t salt;
} Map;

// After this, puts cannot fail while the map holds at most `wanted` keys.
bool map_reserve(Heap *heap, Map *map, size_t wanted);
// Adds or replaces. Capacity must have been reserved.
void map_put(Map *map, uint64_t key, uint32_t value);
uint32_t map_get(const Map *map, uint64_t key);
void map_remove(Map *map, uint64_t key);
void map_clear(Map *map);
void map_free(Map *map);
