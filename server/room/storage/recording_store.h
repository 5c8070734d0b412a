// All the recordings of one server. Rooms never touch the disk: they submit chores, which one
// thread of the program's runs in the order that they came.
#pragma once

#include "room/host.h"
#include "room/metrics.h"
#include "room/storage/catalog.h"
#include "room/storage/store_settings.h"

#include <sys/queue.h>

typedef struct Archive Archive;

typedef struct Chore {
    STAILQ_ENTRY(Chore) link;
    void (*run)(struct Chore *chore, Archive *archive); // may free the chore
} Chore;

struct Archive {
    // Set these, then call archive_init.
    ArchiveSettings settings;
    Disk *disk;
    const Host *host;
    Heap *heap;
    Metrics *metrics;
    void (*submit)(Archive *archive, Chore *chore); // from any thread

    _Atomic uint64_t last_serial;
    atomic_size_t queued_bytes;

    // For chores alone.
    LIST_HEAD(, Tape) tapes;
    LIST_HEAD(, Tape) unsealed; // closed, but the disk would not take their seals
    TAILQ_HEAD(, Tape) unflushed;
    ZSTD_CCtx *compressor;
    Output block_space;
    int64_t resealing_ns; // when to try those seals again
    int64_t sweep_ns;     // when to look for recordings to delete
};

void archive_init(Archive *archive);
// Once every recorder has stopped and every chore has run.
void archive_free(Archive *archive);

// Logs and counts it. From any thread.
void archive_report_failure(Archive *archive, const char *recording, const Error *error);

// The rest is for the thread that runs chores.

// Does one piece of the work that can wait until no chore does. Returns when there will be more,
// which may be now or TIME_NEVER.
int64_t archive_tidy(Archive *archive);
// Brings the next sweep forward, because a file has been finished.
void archive_note_seal(Archive *archive);
// Takes over a closed tape, and keeps trying to seal it.
void archive_owe_seal(Archive *archive, struct Tape *tape);

// Whether a room is still writing to it, or would come back from it.
bool archive_is_open(const Archive *archive, const RecordingName *name);
// Whether it is sealed, or only owed its seal. Any other is a room that is open, or would reopen.
bool archive_is_finished(const Archive *archive, const Listing *listing);
// Deletes one that is not open.
bool archive_remove(Archive *archive, const RecordingName *name, Error *error);
