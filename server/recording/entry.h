// What blocks hold: all that happened to a room, one entry after another.
#pragma once

#include "recording/block.h"
#include "recording/name.h"
#include "sim/commands/command.h"

// What the first block says, besides the state.
typedef struct Opening {
    char room[RECORDING_NAME_MAX_BYTES + 1];
    char previous[RECORDING_NAME_MAX_BYTES + 1]; // the file that this one continues, or empty
    uint32_t history;
    bool is_ephemeral; // its room is not to be reopened
} Opening;

// A snapshot must follow.
void opening_write(Output *out, const Opening *opening);

// Fills a log block. (Log){.out.heap = heap} is empty.
typedef struct Log {
    Output out;
    size_t run; // where the count of the run of ticks at its end is, or 0
} Log;

void log_add_call(Log *log, const Command *command);
void log_add_tick(Log *log, uint64_t hash);

typedef enum EntryKind {
    ENTRY_OPENING,
    ENTRY_CALL,
    ENTRY_TICK,
    ENTRY_CHECKPOINT,
    ENTRY_RESTORE,
    ENTRY_SEAL,
    ENTRY_END, // nothing is left
} EntryKind;

// What it points to lasts until the next one is read.
typedef struct Entry {
    EntryKind kind;
    uint64_t tick; // the last finished one, after this entry
    Command *command;
    uint64_t hash; // of a tick or a seal
    Bytes snapshot;
} Entry;

typedef struct EntryReader {
    Scanner scanner;
    Block block; // the one that the last entry came from
    Opening opening;
    Ending ending;
    uint64_t tick;

    Cursor log;
    uint32_t run_left;
    Command *command;
    uint64_t unpacked_bytes;
    Output space;
    RecordReader records;
} EntryReader;

// Free it after a failure too. The file must outlast it.
bool entry_reader_open(EntryReader *reader, Bytes file, Heap *heap, Error *error);
void entry_reader_free(EntryReader *reader);
// Fails with ERROR_DAMAGED, or for lack of memory, after which it may be tried again.
bool entry_read(EntryReader *reader, Entry *entry, Error *error);
// About how much of the file has been read, from 0 to 1.
double entry_reader_progress(const EntryReader *reader);
// Goes on from a bookmark, which must be at a block that holds a snapshot.
void entry_reader_jump(EntryReader *reader, const Scanner *bookmark);
