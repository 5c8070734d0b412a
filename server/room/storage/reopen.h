// Bringing back the rooms that were open when a server stopped. It uses the disk directly,
// not through tasks. What goes wrong with one file is logged, and affects no other.
#pragma once

#include "recording/recover.h"
#include "room/storage/recording_store.h"

// One room that has unsealed files.
typedef struct Reopened {
    RoomName room;
    const Listing *listings; // all of its files, newest first
    size_t listing_count;
    RecordingName file;  // the one to go on with
    Recovered recovered; // the room comes back if this has a simulation
} Reopened;

typedef struct Reopening {
    Catalog catalog;
    ARRAY(Reopened) rooms;
} Reopening;

// Finds the rooms to reopen, and sets the store's serial number. The caller frees it, after a
// failure too.
bool reopening_plan(Reopening *reopening, RecordingStore *store, Error *error);
// Replays one room, and repairs its files. Threads may each take rooms of their own.
void reopening_recover(Reopened *reopened, const RecordingStore *store, Heap *heap,
                       Backend backend);
// Destroys the simulations that are still there.
void reopening_free(Reopening *reopening);
