// Records one room. It gathers calls and ticks in memory, hands them to the store twice a second,
// and decides when to make a checkpoint or start a new file. It never fails its room: when the disk
// or memory fails it, it says so, lets play go on, and later tries again with a new file.
#pragma once

#include "room/room_context.h"
#include "room/storage/recording_writer.h"
#include "room/storage/reopen.h"

typedef struct Recorder Recorder;

// These set the room's `recorder`, and are false if memory runs out. The context needs a store.
bool recorder_start(Room *room);
bool recorder_resume(Room *room, const Reopened *reopened);

// All of these take NULL, for a room that is not recorded. `work_ns` is how long the change took.
void recorder_add_call(Recorder *recorder, const Command *command, int64_t work_ns);
void recorder_add_tick(Recorder *recorder, int64_t work_ns);
void recorder_add_restore(Recorder *recorder);
// Frees the recorder, and leaves the file unsealed, so that the room reopens from it.
void recorder_suspend(Recorder *recorder);

// Frees the recorder, and seals the file. `ack` may be NULL.
void recorder_close(Recorder *recorder, WriteAck *ack);
void recorder_sync(Recorder *recorder, WriteAck *ack);

const RecordingName *recorder_file(const Recorder *recorder);
// Why nothing is being recorded just now, or NULL.
const Error *recorder_failure(const Recorder *recorder);

// When the recorder must next submit its log, or TIME_NEVER. Takes NULL.
int64_t recorder_due_ns(const Recorder *recorder);
void recorder_submit_log(Recorder *recorder);
