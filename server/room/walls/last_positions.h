// Where the sprites that walls follow last were, so that a wall stays there once its sprite is
// gone. They belong to the room, and so outlast a player's connection. They are not state.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "world/world.h"

typedef struct LastPosition {
    uint32_t id;
    uint32_t unused_ticks;
    bool is_known;
    Vec2 pos;
} LastPosition;

typedef struct LastPositions {
    ARRAY(LastPosition) entries;
    Map index_by_id;
} LastPositions;

void last_positions_free(LastPositions *positions);
// Starts to track the sprite, which need not exist. False if memory runs out.
bool last_positions_track(LastPositions *positions, Heap *heap, uint32_t id);
// NULL if the sprite is not tracked, or has not existed since it was. Asking keeps it tracked.
const Vec2 *last_positions_find(LastPositions *positions, uint32_t id);

// Call it before a tick or a restore, either of which may remove any sprite.
void last_positions_save_all(LastPositions *positions, const World *world);
// Call it before these sprites are removed.
void last_positions_save(LastPositions *positions, const World *world, const U32Array *ids);
