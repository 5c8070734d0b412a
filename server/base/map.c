#include "base/map.h"

#include <assert.h>
#include <string.h>

typedef struct __attribute__((packed, aligned(4))) MapEntry {
    uint64_t key;
    uint32_t value;
} MapEntry;

// Clients choose the keys. Salting with an address keeps them from choosing collisions.
static size_t home_slot(const Map *map, uint64_t key) {
    uint64_t mixed = (key ^ map->salt) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U;
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

static size_t find_slot(const Map *map, uint64_t key) {
    size_t slot = home_slot(map, key);
    while (map->entries[slot].key != key && map->entries[slot].key != 0)
        slot = (slot + 1) & (map->capacity - 1);
    return slot;
}

bool map_reserve(Heap *heap, Map *map, size_t wanted) {
    if (wanted <= map->capacity / 2)
        return true;
    Map grown = {.capacity = 16};
    while (grown.capacity / 2 < wanted)
        grown.capacity *= 2;
    grown.entries = heap_alloc(heap, grown.capacity, sizeof(MapEntry));
    if (!grown.entries)
        return false;
    grown.salt = (uintptr_t)grown.entries;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key != 0)
            map_put(&grown, map->entries[i].key, map->entries[i].value);
    heap_free(map->entries);
    *map = grown;
    return true;
}

void map_put(Map *map, uint64_t key, uint32_t value) {
    assert(key != 0 && map->capacity > 0);
    MapEntry *entry = &map->entries[find_slot(map, key)];
    map->count += entry->key == 0;
    assert(map->count <= map->capacity / 2);
    *entry = (MapEntry){key, value};
}

uint32_t map_get(const Map *map, uint64_t key) {
    if (map->count == 0)
        return MAP_MISSING;
    const MapEntry *entry = &map->entries[find_slot(map, key)];
    return entry->key != 0 ? entry->value : MAP_MISSING;
}

void map_remove(Map *map, uint64_t key) {
    if (map->count == 0)
        return;
    size_t hole = find_slot(map, key);
    if (map->entries[hole].key == 0)
        return;
    // Later entries of the run move back into the hole, so that no tombstone is needed.
    size_t mask = map->capacity - 1;
    for (size_t at = (hole + 1) & mask; map->entries[at].key != 0; at = (at + 1) & mask) {
        if (((at - home_slot(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].key = 0;
    map->count--;
}

void map_clear(Map *map) {
    if (map->count > 0)
        memset(map->entries, 0, map->capacity * sizeof(MapEntry));
    map->count = 0;
}

void map_free(Map *map) {
    heap_free(map->entries);
    *map = (Map){0};
}
