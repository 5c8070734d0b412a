// One recording's file while it is being written. A room's thread makes the calls here, which
// return at once; the work is done by the chores that they submit. After a failure the file is cut
// back to its last whole block, and takes no more.
#pragma once

#include "room/storage/recording_store.h"

// The state that a block leads to.
typedef struct Landmark {
    uint64_t tick, hash;
} Landmark;

// For waiting until all that came before is on disk.
typedef struct Receipt {
    void (*deliver)(struct Receipt *receipt); // called on the thread that runs chores
    RecordingName recording;
    Error failure; // its code is ERROR_NONE if all is well
    Chore chore;
    struct Tape *tape;
} Receipt;

// Where a file that exists already leaves off.
typedef struct TapeEnd {
    uint64_t size, chain;
    Landmark landmark;
} TapeEnd;

typedef struct Tape {
    RecordingName name;
    uint32_t rules;
    atomic_bool failed; // once it is set, any thread may read `failure`
    Error failure;

    // For chores alone.
    int file; // -1 unless it is open
    TapeEnd end;
    bool is_unflushed, name_is_flushed;
    LIST_ENTRY(Tape) in_archive;
    TAILQ_ENTRY(Tape) in_unflushed;
    Chore opening, closing;
    Ending ending;
    struct Tape *successor;
    struct Tape *fallback; // an earlier file, which a crash may need because this one failed
    Receipt *receipt;
} Tape;

// With `end` it appends to that file. Without, it creates one, whose first block must be the
// opening. NULL if memory runs out.
Tape *tape_open(Archive *archive, const RecordingName *name, uint32_t rules, const TapeEnd *end);
// Takes over the contents, also if it fails, which it does when too much is waiting for the disk.
bool tape_write(Tape *tape, Archive *archive, BlockKind kind, Landmark landmark, Output *contents,
                Error *error);
void tape_sync(Tape *tape, Archive *archive, Receipt *receipt);
// Seals it, unless the ending is ENDING_OPEN, and frees it. With a successor it stays open and
// unsealed until a later file is safe, so that a crash finds the room in one of them. It takes at
// most one of the two pointers.
void tape_close(Tape *tape, Archive *archive, Ending ending, Tape *successor, Receipt *receipt);

// For chores alone.

bool tape_flush(Tape *tape, Archive *archive);
// Of one that is closed. True once it needs no other try.
bool tape_seal_late(Tape *tape, Archive *archive);
void tape_free(Tape *tape);
