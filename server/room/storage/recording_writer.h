// One recording's file while it is being written. A room's thread makes the calls here, which
// return at once; the work is done by the tasks that they submit. After a failure the file is cut
// back to its last whole block, and takes no more.
//
// An unsealed file is what reopens a room. So a room that moves to a new file keeps the old one
// unsealed until the new one is on disk, and a closed room's seal is retried until it is.
#pragma once

#include "room/storage/store_state.h"

// The state that a block leads to.
typedef struct StateId {
    uint64_t tick, hash;
} StateId;

// For waiting until all that came before is on disk.
typedef struct WriteAck {
    void (*deliver)(struct WriteAck *ack); // called on the thread that runs tasks
    RecordingName recording;
    Error failure; // its code is ERROR_NONE if all is well
    Task task;
    struct RecordingWriter *writer;
} WriteAck;

// Where a file that exists already leaves off.
typedef struct FileEnd {
    uint64_t size, chain;
    StateId state_id;
} FileEnd;

typedef struct RecordingWriter {
    RecordingName name;
    uint32_t rules;
    atomic_bool failed; // once it is set, any thread may read `failure`
    Error failure;

    // Only for the disk thread.
    int file; // -1 unless it is open
    FileEnd end;
    bool is_unflushed, name_is_flushed;
    LIST_ENTRY(RecordingWriter) in_store;
    TAILQ_ENTRY(RecordingWriter) in_unflushed;
    Task opening, closing;
    Ending ending;
    struct RecordingWriter *successor;
    // An earlier file, which recovery would need because this one failed.
    struct RecordingWriter *fallback;
    WriteAck *ack;
} RecordingWriter;

// With `end` it appends to that file. Without, it creates one, whose first block must be the
// opening. NULL if memory runs out.
RecordingWriter *writer_open(RecordingStore *store, const RecordingName *name, uint32_t rules,
                             const FileEnd *end);
// Takes over the contents, also if it fails, which it does when too much is waiting for the disk.
bool writer_write(RecordingWriter *writer, RecordingStore *store, BlockKind kind, StateId state_id,
                  Output *contents, Error *error);
void writer_sync(RecordingWriter *writer, RecordingStore *store, WriteAck *ack);
// Seals it, unless the ending is ENDING_OPEN, and frees it. With a successor it stays open and
// unsealed until a later file is safe, so that a crash finds the room in one of them. At most one
// of `successor` and `ack` may be set.
void writer_close(RecordingWriter *writer, RecordingStore *store, Ending ending,
                  RecordingWriter *successor, WriteAck *ack);

// Only for the disk thread.

bool writer_flush(RecordingWriter *writer, RecordingStore *store);
// Tries again to seal a closed writer. True if no further try is needed.
bool writer_retry_seal(RecordingWriter *writer, RecordingStore *store);
void writer_free(RecordingWriter *writer);
