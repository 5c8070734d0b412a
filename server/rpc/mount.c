#include "rpc/mount.h"

#include "room/storage/recorder.h"

void core_mount(ServerCore *core, RecordingStore *store, Disk *disk, const StoreSettings *settings,
                TaskSubmitter *submit) {
    *store = (RecordingStore){.settings = *settings,
                              .disk = disk,
                              .host = &core->host,
                              .heap = &core->heap,
                              .metrics = &core->shards[0].metrics,
                              .submit = submit,
                              .is_reopening = true};
    store_init(store);
    core->store = store;
    for (size_t i = 0; i < core->settings.shard_count; i++)
        core->shards[i].strands.context.store = store;
}

void core_suspend_recorders(ServerCore *core) {
    for (size_t i = 0; i < core->settings.shard_count; i++) {
        const StrandArray *strands = &core->shards[i].strands.strands;
        for (size_t j = 0; j < strands->count; j++)
            recorder_suspend(strands->items[j]->room->recorder);
    }
}
