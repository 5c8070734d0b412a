// The `ttl` of the sprites that have one. Few do, so it is a table of its own and not a column.
#pragma once

#include "base/array.h"
#include "base/map.h"

typedef struct Lifetime {
    uint32_t id;
    uint32_t ticks_left; // never 0
} Lifetime;

// A zeroed one is empty, and has the hash 0.
typedef struct Lifetimes {
    ARRAY(Lifetime) all; // in no order
    Map index_by_id;
    uint64_t hash;
} Lifetimes;

void lifetimes_free(Lifetimes *lifetimes);
// Makes room for one more. False if memory runs out.
bool lifetimes_reserve(Heap *heap, Lifetimes *lifetimes);
// Adds or replaces the sprite's entry, or removes it if `ticks_left` is 0.
void lifetimes_set(Lifetimes *lifetimes, uint32_t id, uint32_t ticks_left);
// Takes a tick off every entry. Those that had only one left must have been removed.
void lifetimes_count_down(Lifetimes *lifetimes);

// 0 if the sprite has no entry.
static inline uint32_t lifetimes_get(const Lifetimes *lifetimes, uint32_t id) {
    uint32_t index = lifetimes->all.count > 0 ? map_get(&lifetimes->index_by_id, id) : MAP_MISSING;
    return index == MAP_MISSING ? 0 : lifetimes->all.items[index].ticks_left;
}
