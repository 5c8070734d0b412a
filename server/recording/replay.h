// Simulating a recording again, an entry at a time, and holding it to its own hashes.
#pragma once

#include "recording/entry.h"
#include "sim/commands/allow.h"

typedef struct Replay {
    EntryReader reader;
    Heap *heap;
    Backend backend;
    const Allow *allow;  // the only changes that it may hold, if set
    bool trusts_opening; // so its timers and waiting calls need no allowance
    CpuClock *cpu_clock; // for scripts; set it if the file may be a stranger's
    bool traces_script;  // as in SimHooks
    Sim *sim;            // NULL until the first snapshot is loaded
    uint64_t ticks;      // how many it has simulated
    uint64_t bad_tick;   // after a failure, the first tick that is not verified
} Replay;

// Free it after a failure too. The file must outlast it.
bool replay_open(Replay *replay, Bytes file, Heap *heap, Backend backend, Error *error);
void replay_free(Replay *replay);

// Reads the next entry and carries it out. After a tick, the simulation's reports are that tick's.
// It fails with ERROR_DAMAGED, ERROR_DENIED, ERROR_STATE for unknown rules, or for lack of memory.
bool replay_step(Replay *replay, Entry *entry, Error *error);
// The two halves of replay_step, for looking at an entry before it is carried out.
bool replay_read(Replay *replay, Entry *entry, Error *error);
bool replay_apply(Replay *replay, const Entry *entry, Error *error);

// Checks that a state has the tick and hash that an entry gives it.
bool entry_check_state(const Entry *entry, const Sim *sim, Error *error);

// Restores cut a recording into epochs, so a tick's number may occur more than once.
typedef struct SeekTarget {
    uint64_t tick;
    uint64_t epoch;      // counted from 0
    size_t epoch_offset; // of the block that starts it
    Scanner checkpoint;  // at the last snapshot on the way there
} SeekTarget;

#define TICK_AT_END UINT64_MAX
#define ANY_EPOCH UINT64_MAX

// Finds a tick from the blocks' headers, as far as they are sound. Fails with ERROR_INVALID if that
// epoch lacks the tick, or with the damage if there is any. ANY_EPOCH is the last that has the
// tick, and TICK_AT_END is after the last entry.
bool replay_find(const Replay *replay, uint64_t epoch, uint64_t tick, SeekTarget *destination,
                 Error *error);
// Writes [[first tick, last tick], ...] for a file's epochs, as far as its blocks are sound.
void recording_write_epochs(Output *out, Bytes file);
// Fails with the damage that ends those epochs early, if there is any.
bool recording_check_blocks(Bytes file, Error *error);
// Skips to the checkpoint and takes its snapshot on trust, which is for files that are our own.
bool replay_skip(Replay *replay, const SeekTarget *destination, Error *error);
// Whether the replay has reached the target. `entry` is the one that it read last.
bool replay_reached(const Replay *replay, const SeekTarget *destination, const Entry *entry);
