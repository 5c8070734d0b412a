// One recorded room, on a fake clock and a disk in memory. Tasks run only when a test says so.
#pragma once

#include "recording/verify.h"
#include "room/room.h"
#include "room/storage/recorder.h"
#include "support/memory_disk.h"
#include "support/play.h"

typedef struct RecordedRoom {
    RecordingStore store;
    MemoryDisk disk;
    Heap heap;
    Host host;
    Metrics metrics;
    Scratch scratch;
    RoomContext context;
    Room *room;
    int64_t now_ns;
    STAILQ_HEAD(, Task) tasks;
    char last_error[1024]; // the last line logged at LOG_ERROR
} RecordedRoom;

// With an empty disk, and no room yet.
void recorded_open(RecordedRoom *recorded, StoreSettings settings);
// Checks that nothing has leaked.
void recorded_close(RecordedRoom *recorded);

// These make the room "r".
void recorded_create_room(RecordedRoom *recorded);
void recorded_create_playground(RecordedRoom *recorded);

void recorded_call(RecordedRoom *recorded, const char *method, const char *args);
// Each lasts a 60th of a second.
void recorded_tick(RecordedRoom *recorded, int ticks);
// A random call, a few ticks or, seldom, a restore.
void recorded_play(RecordedRoom *recorded, Random *random);

// Runs at most that many.
void recorded_run_tasks(RecordedRoom *recorded, size_t count);
// Runs them all, and tidies.
void recorded_settle(RecordedRoom *recorded);
// False if the ack tells of a failure.
bool recorded_sync(RecordedRoom *recorded);
bool recorded_close_room(RecordedRoom *recorded);

// Stops as a kill would: nothing more reaches the disk.
void recorded_crash(RecordedRoom *recorded);
// Starts again, and sets `room` if it comes back.
void recorded_restart(RecordedRoom *recorded);

Bytes recorded_file(RecordedRoom *recorded, const char *name);
// `options` is recording.verify's arguments as JSON.
Verdict verdict_on(Bytes file, const char *options);
