#include "room/walls/last_positions.h"

enum {
    // Over an hour at 60 ticks a second. Without a limit, a lasting room would collect every id.
    MAX_UNUSED_TICKS = 1 << 18,
};

void last_positions_free(LastPositions *positions) {
    array_free(&positions->entries);
    map_free(&positions->index_by_id);
}

static LastPosition *entry_of(const LastPositions *positions, uint32_t id) {
    uint32_t index = map_get(&positions->index_by_id, id);
    return index == MAP_MISSING ? NULL : &positions->entries.items[index];
}

bool last_positions_track(LastPositions *positions, Heap *heap, uint32_t id) {
    size_t count = positions->entries.count;
    if (entry_of(positions, id))
        return true;
    if (!map_reserve(heap, &positions->index_by_id, count + 1) ||
        !array_push(heap, &positions->entries, (LastPosition){.id = id}))
        return false;
    map_put(&positions->index_by_id, id, (uint32_t)count);
    return true;
}

const Vec2 *last_positions_find(LastPositions *positions, uint32_t id) {
    LastPosition *entry = entry_of(positions, id);
    if (!entry)
        return NULL;
    entry->unused_ticks = 0;
    return entry->is_known ? &entry->pos : NULL;
}

static void save(LastPosition *entry, const World *world) {
    Slot slot = world_find(world, entry->id);
    if (slot == NO_SLOT)
        return;
    entry->is_known = true;
    entry->pos = world_pose(world, slot).pos;
}

void last_positions_save_all(LastPositions *positions, const World *world) {
    for (size_t i = positions->entries.count; i-- > 0;) {
        LastPosition *entry = &positions->entries.items[i];
        save(entry, world);
        if (++entry->unused_ticks < MAX_UNUSED_TICKS)
            continue;
        map_remove(&positions->index_by_id, entry->id);
        *entry = positions->entries.items[--positions->entries.count];
        if (i < positions->entries.count)
            map_put(&positions->index_by_id, entry->id, (uint32_t)i);
    }
}

void last_positions_save(LastPositions *positions, const World *world, const U32Array *ids) {
    for (size_t i = 0; i < ids->count && positions->entries.count > 0; i++) {
        LastPosition *entry = entry_of(positions, ids->items[i]);
        if (entry)
            save(entry, world);
    }
}
