// Where sprites were at the ends of the last few ticks, for queries about the past. This is lag
// compensation.
//
// It is an undo log: the sprites as the last tick left them, and for each earlier tick only those
// that it changed, so a still scene costs nothing. A query at a past tick runs on the present world
// through an overlay, which hides the sprites that have changed since and shows their old poses.
// That saves keeping a broad phase for every tick.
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
    // The indexes in `before` of the sprites that the frame before this one does not have. A query
    // that goes further back needs no others. They are listed when one first does.
    U32Array fresh;
    bool has_fresh;
} HistoryFrame;

typedef struct History {
    Heap *heap;
    uint32_t depth;      // how many ticks it should hold
    uint32_t kept;       // how many it does hold, up to and including `tick`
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
} History;

History history_make(Heap *heap, uint32_t depth);
// Forgets everything and frees its memory. It stays usable.
void history_clear(History *history);

// Call it at the end of every tick. If memory runs out, the history starts again with the next.
void history_record(History *history, World *world, uint64_t tick, SampleCache *cache);

// The overlay that shows the world as that tick left it. It is valid until the next call or tick.
// NULL on failure.
QueryOverlay *history_overlay(History *history, World *world, uint64_t tick, SampleCache *cache,
                              Error *error);
