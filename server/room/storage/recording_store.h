// All the recordings of one server. Rooms never touch the disk: they submit tasks, which one
// thread of the program's runs in the order that they came.
#pragma once

#include "room/storage/store_state.h"

void store_init(RecordingStore *store);
// Call it once every recorder has stopped and every task has run.
void store_free(RecordingStore *store);

// The rest is for the thread that runs tasks.

// Does one piece of idle work: flushing, resealing or retention. Returns when there will be more,
// which may be now or TIME_NEVER.
int64_t store_maintain(RecordingStore *store);

// Whether a room is still writing to the recording, or would reopen from it.
bool store_is_open(const RecordingStore *store, const RecordingName *name);
// Deletes a recording that is not open.
bool store_remove(RecordingStore *store, const RecordingName *name, Error *error);
