// The data of the recording store, which recording_store.c, the writers and retention share.
#pragma once

#include "room/host.h"
#include "room/metrics.h"
#include "room/storage/catalog.h"
#include "room/storage/store_settings.h"

#include <sys/queue.h>

#define RESEALING_PERIOD_NS (30 * (int64_t)NS_PER_SECOND)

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
    atomic_bool is_reopening; // rooms are being recovered, whose files retention must leave alone

    // Only for the disk thread.
    LIST_HEAD(, RecordingWriter) writers;
    LIST_HEAD(, RecordingWriter) unsealed; // closed, but the disk would not take their seals
    TAILQ_HEAD(, RecordingWriter) unflushed;
    bool has_flushed_all; // since it started
    ZSTD_CCtx *compressor;
    Output block_space;
    int64_t resealing_ns; // when to try those seals again
    int64_t sweep_ns;     // when to look for recordings to delete
};

// Logs and counts a recording's failure. Any thread may call it.
static inline void store_report_failure(RecordingStore *store, const char *recording,
                                        const Error *error) {
    metric_add(store->metrics, METRIC_RECORDING_FAILURES, 1);
    host_log(store->host, LOG_ERROR, "recording failed", "recording", recording, "cause",
             error->message);
}
