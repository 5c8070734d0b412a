// The threads behind the workers: helpers that verify recordings, and, with a data
// directory, the one that writes to it.
#pragma once

#include "net/data_directory.h"
#include "net/threads/thread_pool.h"
#include "rpc/server_core.h"

typedef struct Background {
    RecordingStore store;
    DataDirectory directory;
    ThreadPool helpers, writer;
    uv_mutex_t account_lock;
    bool has_lock, has_helpers, has_directory, has_writer;
} Background;

// Before any worker runs. It gives the workers the rooms to reopen. `data_path` may be NULL. The
// background must start zeroed, and not move.
bool background_start(Background *background, ServerCore *core, const char *data_path,
                      const StoreSettings *settings, Error *error);
// After every worker has stopped, or after a failure, and before the core is freed. It returns once
// every room's recording is on disk.
void background_stop(Background *background, ServerCore *core);
