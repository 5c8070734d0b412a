#include "net/threads/background.h"

#include "net/threads/parallel.h"
#include "room/recorder.h"

#include <signal.h>

static void submit_to_helpers(void *helpers, Chore *chore) {
    crew_submit(helpers, chore);
}

static void submit_to_writer(Archive *archive, Chore *chore) {
    crew_submit(&CONTAINER_OF(archive, Backstage, archive)->writer, chore);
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

static bool reopen_rooms(Backstage *backstage, Hub *hub, Error *error) {
    Recovery recovery = {.hub = hub, .archive = &backstage->archive};
    Reopening *reopening = &recovery.reopening;
    bool planned = reopening_plan(reopening, &backstage->archive, error);
    if (planned)
        run_in_parallel(reopening->rooms.count, hub->settings.shard_count, recover_room, &recovery);
    // Only now, so that retention deletes nothing that recovery is looking at.
    backstage->has_writer =
        planned && crew_start(&backstage->writer, 1, &backstage->archive, error);
    for (size_t i = 0; backstage->has_writer && i < reopening->rooms.count; i++)
        hub_reopen_room(hub, &reopening->rooms.items[i]);
    reopening_free(reopening);
    return backstage->has_writer;
}

bool backstage_start(Backstage *backstage, Hub *hub, const char *data_path,
                     const ArchiveSettings *settings, Error *error) {
    backstage->has_helpers =
        crew_start(&backstage->helpers, hub->settings.shard_count, NULL, error);
    if (!backstage->has_helpers)
        return false;
    hub->helpers = (Helpers){&backstage->helpers, submit_to_helpers};
    if (!data_path)
        return true;

    // A file that grows past the system's limit shows as a failed write instead.
    signal(SIGXFSZ, SIG_IGN);
    backstage->has_directory = data_directory_open(&backstage->directory, data_path, error);
    if (!backstage->has_directory)
        return false;
    backstage->archive = (Archive){.settings = *settings,
                                   .disk = &backstage->directory.disk,
                                   .host = &hub->host,
                                   .heap = &hub->heap,
                                   .metrics = &hub->shards[0].venue.metrics,
                                   .submit = submit_to_writer};
    archive_init(&backstage->archive);
    for (size_t i = 0; i < hub->settings.shard_count; i++)
        hub->shards[i].venue.archive = &backstage->archive;
    return reopen_rooms(backstage, hub, error);
}

void backstage_stop(Backstage *backstage, Hub *hub) {
    if (backstage->has_helpers)
        crew_stop(&backstage->helpers);
    for (size_t i = 0; backstage->has_writer && i < hub->settings.shard_count; i++) {
        const RoomArray *rooms = &hub->shards[i].venue.rooms;
        for (size_t j = 0; j < rooms->count; j++)
            recorder_suspend(rooms->items[j]->recorder);
    }
    if (backstage->has_writer)
        crew_stop(&backstage->writer);
    if (backstage->has_directory) {
        archive_free(&backstage->archive);
        data_directory_close(&backstage->directory);
    }
}
