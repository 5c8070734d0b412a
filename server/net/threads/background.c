#include "net/threads/background.h"

#include "net/threads/parallel.h"
#include "room/storage/recorder.h"

#include <signal.h>

static void submit_to_helpers(void *helpers, Chore *chore) {
    thread_pool_submit(helpers, chore);
}

static void submit_to_writer(Archive *archive, Chore *chore) {
    thread_pool_submit(&CONTAINER_OF(archive, Background, archive)->writer, chore);
}

typedef struct Recovery {
    Hub *hub;
    const Archive *archive;
    Reopening reopening;
} Recovery;

static void recover_room(void *context, size_t index) {
    Recovery *recovery = context;
    Hub *hub = recovery->hub;
    reopening_recover(&recovery->reopening.rooms.items[index], recovery->archive, &hub->room_heap,
                      hub->settings.backend);
}

static bool reopen_rooms(Background *background, Hub *hub, Error *error) {
    Recovery recovery = {.hub = hub, .archive = &background->archive};
    Reopening *reopening = &recovery.reopening;
    bool planned = reopening_plan(reopening, &background->archive, error);
    if (planned)
        run_in_parallel(reopening->rooms.count, hub->settings.shard_count, recover_room, &recovery);
    // Only now, so that retention deletes nothing that recovery is looking at.
    background->has_writer =
        planned && thread_pool_start(&background->writer, 1, &background->archive, error);
    for (size_t i = 0; background->has_writer && i < reopening->rooms.count; i++)
        hub_reopen_room(hub, &reopening->rooms.items[i]);
    reopening_free(reopening);
    return background->has_writer;
}

bool background_start(Background *background, Hub *hub, const char *data_path,
                      const ArchiveSettings *settings, Error *error) {
    background->has_helpers =
        thread_pool_start(&background->helpers, hub->settings.shard_count, NULL, error);
    if (!background->has_helpers)
        return false;
    hub->helpers = (Helpers){&background->helpers, submit_to_helpers};
    if (!data_path)
        return true;

    // A file that grows past the system's limit shows as a failed write instead.
    signal(SIGXFSZ, SIG_IGN);
    background->has_directory = data_directory_open(&background->directory, data_path, error);
    if (!background->has_directory)
        return false;
    background->archive = (Archive){.settings = *settings,
                                    .disk = &background->directory.disk,
                                    .host = &hub->host,
                                    .heap = &hub->heap,
                                    .metrics = &hub->shards[0].venue.metrics,
                                    .submit = submit_to_writer};
    archive_init(&background->archive);
    for (size_t i = 0; i < hub->settings.shard_count; i++)
        hub->shards[i].venue.archive = &background->archive;
    return reopen_rooms(background, hub, error);
}

void background_stop(Background *background, Hub *hub) {
    if (background->has_helpers)
        thread_pool_stop(&background->helpers);
    for (size_t i = 0; background->has_writer && i < hub->settings.shard_count; i++) {
        const RoomArray *rooms = &hub->shards[i].venue.rooms;
        for (size_t j = 0; j < rooms->count; j++)
            recorder_suspend(rooms->items[j]->recorder);
    }
    if (background->has_writer)
        thread_pool_stop(&background->writer);
    if (background->has_directory) {
        archive_free(&background->archive);
        data_directory_close(&background->directory);
    }
}
