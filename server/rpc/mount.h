// Connects a server to a data directory. The program and the simulation both go through here, and
// differ only in the disk and the threads that they lend.
#pragma once

#include "room/storage/recording_store.h"
#include "rpc/server_core.h"

typedef struct StoreThreads {
    // Calls `work` once for each index, on up to that many threads, and returns when all are done.
    void (*for_each)(size_t count, size_t thread_count, void (*work)(void *context, size_t index),
                     void *context);
    // Starts the disk thread. NULL if the owner runs the tasks itself.
    bool (*start)(RecordingStore *store, Error *error);
    // Queues a task for the disk thread.
    void (*submit)(RecordingStore *store, Task *task);
} StoreThreads;

// Sets up `store`, has every shard record to it, and reopens the rooms that were open. Call it
// before any shard runs. The caller frees the store, after a failure too.
bool core_mount(ServerCore *core, RecordingStore *store, Disk *disk, const StoreSettings *settings,
                const StoreThreads *threads, Error *error);
// Submits the last writes of every room, and leaves its file open for the next start. Call it after
// every shard has stopped. Once those tasks have run, the store may be freed.
void core_suspend_recorders(ServerCore *core);
