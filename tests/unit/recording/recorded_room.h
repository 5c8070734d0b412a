// One recorded room, on a fake clock and a disk in memory. Chores run only when a test says so.
#pragma once

#include "recording/verify.h"
#include "room/room.h"
#include "room/storage/recorder.h"
#include "support/memory_disk.h"
#include "support/play.h"

typedef struct Studio {
    Archive archive;
    MemoryDisk disk;
    Heap heap;
    Host host;
    Venue venue;
    Room *room;
    int64_t now_ns;
    STAILQ_HEAD(, Chore) chores;
    char last_error[1024]; // the last line logged at LOG_ERROR
} Studio;

// With an empty disk, and no room yet.
void studio_open(Studio *studio, ArchiveSettings settings);
// Checks that nothing has leaked.
void studio_close(Studio *studio);

// These make the room "r".
void studio_create_room(Studio *studio);
void studio_create_playground(Studio *studio);

void studio_call(Studio *studio, const char *method, const char *args);
// Each lasts a 60th of a second.
void studio_tick(Studio *studio, int ticks);
// A random call, a few ticks or, seldom, a restore.
void studio_play(Studio *studio, Random *random);

// Runs at most that many.
void studio_run_chores(Studio *studio, size_t count);
// Runs them all, and tidies.
void studio_settle(Studio *studio);
// False if the receipt tells of a failure.
bool studio_sync(Studio *studio);
bool studio_close_room(Studio *studio);

// Stops as a kill would: nothing more reaches the disk.
void studio_crash(Studio *studio);
// Starts again, and sets `room` if it comes back.
void studio_restart(Studio *studio);

Bytes studio_file(Studio *studio, const char *name);
// `demands` is recording.verify's arguments as JSON.
Verdict verdict_on(Bytes file, const char *demands);
