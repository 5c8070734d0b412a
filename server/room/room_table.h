// The rooms of one worker: finding them by name, and the order in which they are due to tick.
#pragma once

#include "room/host.h"
#include "room/metrics.h"
#include "room/room_state.h"
#include "room/views/contact_feed.h"
#include "room/views/sprite_feed.h"

#include <sys/queue.h>

typedef ARRAY(Room *) RoomArray;

typedef struct RoomTable {
    const Host *host;
    Heap *room_heap;    // for simulations and their history
    Heap *traffic_heap; // for views and messages
    Metrics metrics;
    RoomArray rooms;    // by name
    RoomArray schedule; // the same rooms, as a binary heap by deadline
    uint64_t runs_started;
    struct RecordingStore *store;     // NULL if nothing is recorded
    TAILQ_HEAD(, Recorder) recorders; // those with an unwritten log, by deadline

    // Scratch space that all of the table's rooms share.
    Output event_space;
    SpriteScratch sprite_scratch;
    ContactScratch contact_scratch;
    Map views_met;
} RoomTable;

void room_table_init(RoomTable *table, const Host *host, Heap *room_heap, Heap *traffic_heap);
// The table must be empty.
void room_table_free(RoomTable *table);

// NULL if there is none.
Room *room_table_find(const RoomTable *table, const char *name);
// When the first room in `schedule` is due to tick, or TIME_NEVER.
int64_t room_table_next_turn_ns(const RoomTable *table);

// For room.c.

bool room_table_add(RoomTable *table, Room *room);
void room_table_remove(RoomTable *table, Room *room);
// Call it whenever the room's deadline has changed.
void room_table_reschedule(RoomTable *table, Room *room);
