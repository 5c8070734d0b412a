#include "net/threads/background.h"

#include "rpc/mount.h"
#include "rpc/shard/recovery.h"

#include <signal.h>

static void submit_to_helpers(void *helpers, Task *task) {
    thread_pool_submit(helpers, task);
}

static void submit_to_writer(RecordingStore *store, Task *task) {
    thread_pool_submit(&CONTAINER_OF(store, Background, store)->writer, task);
}

static void lock(void *mutex) {
    uv_mutex_lock(mutex);
}

static void unlock(void *mutex) {
    uv_mutex_unlock(mutex);
}

bool background_start(Background *background, ServerCore *core, const char *data_path,
                      const StoreSettings *settings, Error *error) {
    background->has_lock = uv_mutex_init(&background->account_lock) == 0;
    if (!background->has_lock)
        return error_out_of_memory(error);
    core->accounts.mutex = (Mutex){&background->account_lock, lock, unlock};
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
    RecordingStore *store = &background->store;
    core_mount(core, store, &background->directory.disk, settings, submit_to_writer);
    background->has_writer = thread_pool_start(&background->writer, 1, store, error);
    return background->has_writer && recovery_start(core, error);
}

void background_stop(Background *background, ServerCore *core) {
    if (background->has_helpers)
        thread_pool_stop(&background->helpers);
    if (background->has_writer) {
        core_suspend_recorders(core);
        thread_pool_stop(&background->writer);
    }
    if (background->has_directory) {
        store_free(&background->store);
        data_directory_close(&background->directory);
    }
    core->accounts.mutex = (Mutex){0}; // this is the only thread that is left
    if (background->has_lock)
        uv_mutex_destroy(&background->account_lock);
}
