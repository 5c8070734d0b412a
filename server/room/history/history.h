// Where sprites were at the ends of the last few ticks, for queries about the past. It keeps the
// sprites of the last tick's end, and for each tick only what that tick changed.
#pragma once

#include "base/map.h"
#include "base/sort.h"
#include "room/history/sprite_sample.h"
#include "world/query/query.h"

enum {
    LIMIT_HISTORY_TICKS = 3600,
};

// How to undo a tick and the calls before it.
typedef struct HistoryFrame {
    SampleArray before; // the sprites that moved, changed or went, as they were
    U32Array added;
} HistoryFrame;

typedef struct History {
    Heap *heap;
    uint32_t depth;      // how many ticks it is to answer for
    uint32_t kept;       // how many it can, up to and including `tick`
    uint64_t tick, hash; // of the world when it was last recorded
    SampleArray latest, spare;
    HistoryFrame *frames; // tick t's is number t % depth

    // The last overlay made, which serves until the world changes.
    QueryOverlay overlay;
    bool has_overlay;
    uint64_t overlay_tick, overlay_hash;
    HistoryFrame edits;
    Map undone;
    KeyedArray sorting, sorting_spare;
    U32Array hidden;
    ARRAY(QuerySprite) shown;
} History;

History history_make(Heap *heap, uint32_t depth);
// Forgets everything and frees its memory. It stays usable.
void history_clear(History *history);

// Call it at the end of every tick. If memory runs out, the history starts again with the next.
void history_record(History *history, World *world, uint64_t tick, SampleCache *cache);

// What turns the world into the one at the end of that tick; good until the next call or tick.
// NULL on failure.
const QueryOverlay *history_overlay(History *history, World *world, uint64_t tick,
                                    SampleCache *cache, Error *error);
