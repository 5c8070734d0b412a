// Connects a server to a data directory. The program and the simulation both go through here, and
// differ only in the disk and the threads that they lend.
#pragma once

#include "room/storage/recording_store.h"
#include "rpc/server_core.h"

// Queues a task for the disk thread. Any thread may call it.
typedef void TaskSubmitter(RecordingStore *store, Task *task);

// Sets up `store`, and has every shard record to it. Next, start the disk thread and call
// recovery_start. The caller frees the store.
void core_mount(ServerCore *core, RecordingStore *store, Disk *disk, const StoreSettings *settings,
                TaskSubmitter *submit);
// Submits the last writes of every room, and leaves its file open for the next start. Call it after
// every shard has stopped. Once those tasks have run, the store may be freed.
void core_suspend_recorders(ServerCore *core);
