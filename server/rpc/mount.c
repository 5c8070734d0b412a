#include "rpc/mount.h"

#include "room/storage/recorder.h"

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

// Takes over the recovered simulation, if there is one, and logs a failure.
static void reopen_room(ServerCore *core, Reopened *reopened) {
    Recovered *recovered = &reopened->recovered;
    if (!recovered->sim)
        return;
    Shard *shard = core_shard_of(core, reopened->room.text);
    uint32_t history_ticks = recovered->opening.history;
    if (history_ticks > LIMIT_HISTORY_TICKS)
        history_ticks = LIMIT_HISTORY_TICKS;
    Error error;
    Room *room = shard_open_room(shard, &reopened->room, recovered->sim, history_ticks, &error);
    recovered->sim = NULL;
    if (room && recorder_resume(room, reopened))
        return;
    if (room) {
        shard_close_room(shard, room);
        (void)error_out_of_memory(&error);
    }
    host_log(&core->host, LOG_ERROR, "room not reopened", "recording", reopened->file.text, "cause",
             error.message);
}

static bool reopen_rooms(ServerCore *core, RecordingStore *store, const StoreThreads *threads,
                         Error *error) {
    Recovery recovery = {.core = core, .store = store};
    Reopening *reopening = &recovery.reopening;
    bool planned = reopening_plan(reopening, store, error);
    if (planned)
        threads->for_each(reopening->rooms.count, core->settings.shard_count, recover_room,
                          &recovery);
    // The disk thread starts only now, so that retention deletes nothing that recovery is reading.
    bool started = planned && (!threads->start || threads->start(store, error));
    for (size_t i = 0; started && i < reopening->rooms.count; i++)
        reopen_room(core, &reopening->rooms.items[i]);
    reopening_free(reopening);
    return started;
}

bool core_mount(ServerCore *core, RecordingStore *store, Disk *disk, const StoreSettings *settings,
                const StoreThreads *threads, Error *error) {
    *store = (RecordingStore){.settings = *settings,
                              .disk = disk,
                              .host = &core->host,
                              .heap = &core->heap,
                              .metrics = &core->shards[0].table.metrics,
                              .submit = threads->submit};
    store_init(store);
    for (size_t i = 0; i < core->settings.shard_count; i++)
        core->shards[i].table.store = store;
    return reopen_rooms(core, store, threads, error);
}

void core_suspend_recorders(ServerCore *core) {
    for (size_t i = 0; i < core->settings.shard_count; i++) {
        const RoomArray *rooms = &core->shards[i].table.rooms;
        for (size_t j = 0; j < rooms->count; j++)
            recorder_suspend(rooms->items[j]->recorder);
    }
}
