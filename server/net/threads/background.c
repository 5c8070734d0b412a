#include "net/threads/background.h"

#include "net/threads/parallel.h"
#include "room/storage/recorder.h"

#include <signal.h>

static void submit_to_helpers(void *helpers, Task *task) {
    thread_pool_submit(helpers, task);
}

static void submit_to_writer(RecordingStore *store, Task *task) {
    thread_pool_submit(&CONTAINER_OF(store, Background, store)->writer, task);
}

typedef struct Recovery {
    ServerCore *core;
    const RecordingStore *store;
    Reopening reopening;
} Recovery;

static void recover_room(void *context, size_t index) {
    Recovery *recovery = context;
    ServerCore *core = recovery->core;
    reopening_recover(&recovery->reopening.rooms.items[index], recovery->store, &core->room_heap,
                      core->settings.backend);
}

static bool reopen_rooms(Background *background, ServerCore *core, Error *error) {
    Recovery recovery = {.core = core, .store = &background->store};
    Reopening *reopening = &recovery.reopening;
    bool planned = reopening_plan(reopening, &background->store, error);
    if (planned)
        run_in_parallel(reopening->rooms.count, core->settings.shard_count, recover_room,
                        &recovery);
    // Only now, so that retention deletes nothing that recovery is looking at.
    background->has_writer =
        planned && thread_pool_start(&background->writer, 1, &background->store, error);
    for (size_t i = 0; background->has_writer && i < reopening->rooms.count; i++)
        core_reopen_room(core, &reopening->rooms.items[i]);
    reopening_free(reopening);
    return background->has_writer;
}

bool background_start(Background *background, ServerCore *core, const char *data_path,
                      const StoreSettings *settings, Error *error) {
    background->has_helpers =
        thread_pool_start(&background->helpers, core->settings.shard_count, NULL, error);
    if (!background->has_helpers)
        return false;
    core->pool = (ComputePool){&background->helpers, submit_to_helpers};
    if (!data_path)
        return true;

    // A file that grows past the system's limit shows as a failed write instead.
    signal(SIGXFSZ, SIG_IGN);
    background->has_directory = data_directory_open(&background->directory, data_path, error);
    if (!background->has_directory)
        return false;
    background->store = (RecordingStore){.settings = *settings,
                                         .disk = &background->directory.disk,
                                         .host = &core->host,
                                         .heap = &core->heap,
                                         .metrics = &core->shards[0].table.metrics,
                                         .submit = submit_to_writer};
    store_init(&background->store);
    for (size_t i = 0; i < core->settings.shard_count; i++)
        core->shards[i].table.store = &background->store;
    return reopen_rooms(background, core, error);
}

void background_stop(Background *background, ServerCore *core) {
    if (background->has_helpers)
        thread_pool_stop(&background->helpers);
    for (size_t i = 0; background->has_writer && i < core->settings.shard_count; i++) {
        const RoomArray *rooms = &core->shards[i].table.rooms;
        for (size_t j = 0; j < rooms->count; j++)
            recorder_suspend(rooms->items[j]->recorder);
    }
    if (background->has_writer)
        thread_pool_stop(&background->writer);
    if (background->has_directory) {
        store_free(&background->store);
        data_directory_close(&background->directory);
    }
}
