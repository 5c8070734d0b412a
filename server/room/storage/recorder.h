// Records one room. It gathers calls and ticks in memory, hands them to the archive twice a second,
// and decides when to make a checkpoint or start a new file. It never fails its room: when the disk
// or memory fails it, it says so, lets play go on, and later tries again with a new file.
#pragma once

#include "room/storage/recording_writer.h"
#include "room/storage/reopen.h"

typedef struct Room Room;
typedef struct Venue Venue;
typedef struct Recorder Recorder;

// These set the room's `recorder`, and are false if memory runs out. The venue needs an archive.
bool recorder_start(Room *room);
bool recorder_resume(Room *room, const Reopened *reopened);

// All of these take NULL, for a room that is not recorded.
void recorder_add_call(Recorder *recorder, const Command *command);
void recorder_add_tick(Recorder *recorder);
void recorder_add_restore(Recorder *recorder);
// Frees it, and leaves the file open, for the room to come back from.
void recorder_suspend(Recorder *recorder);

// Frees it, and seals the file. `receipt` may be NULL.
void recorder_close(Recorder *recorder, Receipt *receipt);
void recorder_sync(Recorder *recorder, Receipt *receipt);

const RecordingName *recorder_file(const Recorder *recorder);
// Why nothing is being recorded just now, or NULL.
const Error *recorder_failure(const Recorder *recorder);

// When one of the venue's recorders must next hand over what it holds, or TIME_NEVER.
int64_t recorders_deadline_ns(const Venue *venue);
void recorders_run(Venue *venue, int64_t now_ns);
