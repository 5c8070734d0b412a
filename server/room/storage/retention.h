// Deleting finished recordings that are too old or take too much space, the oldest first.
#pragma once

#include "room/storage/recording_store.h"

static inline bool retention_is_on(const StoreSettings *settings) {
    return settings->keep_bytes > 0 || settings->keep_days > 0;
}

// For the thread that runs tasks. It reads the whole directory, and logs what it does.
void retention_sweep(RecordingStore *store);
