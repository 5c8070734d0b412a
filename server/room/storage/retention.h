// Deleting finished recordings that are too old or take too much space, the oldest first.
#pragma once

#include "room/storage/store_state.h"

static inline bool retention_is_on(const StoreSettings *settings) {
    return settings->keep_bytes > 0 || settings->keep_days > 0;
}

// Returns false if the recording stays, as one that is still open does.
typedef bool RecordingDeleter(RecordingStore *store, const Listing *listing);

// Reads the whole directory, and offers each recording that is over a limit to `try_delete`. Only
// for the disk thread.
void retention_sweep(RecordingStore *store, RecordingDeleter *try_delete);
