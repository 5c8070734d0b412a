// What a room's owner lends it. One thread at a time works on a room, but not always the same one,
// so all that is here belongs to this room alone, or to that thread, or is safe to share.
#pragma once

#include "room/host.h"
#include "room/metrics.h"
#include "room/room_state.h"
#include "room/views/contact_feed.h"
#include "room/views/sprite_feed.h"

// One thread's working space, which serves every room and call that the thread runs.
typedef struct Scratch {
    Output reply, event;
    SpriteScratch sprites;
    ContactScratch contacts;
    Map views_met;
} Scratch;

Scratch scratch_make(Heap *heap);
// Both leave it usable. The first keeps `reply`, in which an answer may be half written.
void scratch_free_views(Scratch *scratch);
void scratch_free(Scratch *scratch);

typedef struct RoomContext {
    const Host *host;
    Heap *room_heap;    // for the simulation and its history
    Heap *traffic_heap; // for views and messages
    Metrics *metrics;
    struct RecordingStore *store; // NULL if nothing is recorded
    Scratch *scratch;             // of the thread that has the room just now
    uint64_t runs_started;
} RoomContext;
