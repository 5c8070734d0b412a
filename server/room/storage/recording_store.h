// All the recordings of one server. Rooms never touch the disk: they submit tasks, which one
// thread of the program's runs in the order that they came.
#pragma once

#include "room/host.h"
#include "room/metrics.h"
#include "room/storage/catalog.h"
#include "room/storage/store_settings.h"

#include <sys/queue.h>

typedef struct RecordingStore RecordingStore;

typedef struct Task {
    STAILQ_ENTRY(Task) link;
    void (*run)(struct Task *task, RecordingStore *store); // may free the task
} Task;

struct RecordingStore {
    // Set these, then call store_init.
    StoreSettings settings;
    Disk *disk;
    const Host *host;
    Heap *heap;
    Metrics *metrics;
    void (*submit)(RecordingStore *store, Task *task); // from any thread

    _Atomic uint64_t last_serial;
    atomic_size_t queued_bytes;

    // For tasks alone.
    LIST_HEAD(, RecordingWriter) writers;
    LIST_HEAD(, RecordingWriter) unsealed; // closed, but the disk would not take their seals
    TAILQ_HEAD(, RecordingWriter) unflushed;
    ZSTD_CCtx *compressor;
    Output block_space;
    int64_t resealing_ns; // when to try those seals again
    int64_t sweep_ns;     // when to look for recordings to delete
};

void store_init(RecordingStore *store);
// Once every recorder has stopped and every task has run.
void store_free(RecordingStore *store);

// Logs and counts it. From any thread.
void store_report_failure(RecordingStore *store, const char *recording, const Error *error);

// The rest is for the thread that runs tasks.

// Does one piece of the work that can wait until no task does. Returns when there will be more,
// which may be now or TIME_NEVER.
int64_t store_maintain(RecordingStore *store);
// Brings the next sweep forward, because a file has been finished.
void store_note_seal(RecordingStore *store);
// Takes over a closed writer, and keeps trying to seal it.
void store_defer_seal(RecordingStore *store, struct RecordingWriter *writer);

// Whether a room is still writing to it, or would come back from it.
bool store_is_open(const RecordingStore *store, const RecordingName *name);
// Whether it is sealed, or only owed its seal. Any other is a room that is open, or would reopen.
bool store_is_finished(const RecordingStore *store, const Listing *listing);
// Deletes one that is not open.
bool store_remove(RecordingStore *store, const RecordingName *name, Error *error);
