// libledge is a host of the core, as net/ is. It has one shard and one session, and does the work
// of the shard's thread and of the disk thread in turn, until neither has any left.
#include "embed/ledge.h"

#include "embed/environment.h"
#include "embed/ram_disk.h"
#include "rpc/mount.h"
#include "rpc/session/session.h"
#include "rpc/shard/recovery.h"
#include "rpc/shard/shard_loop.h"

#include <assert.h>

// The core's clock must be positive, and must be able to add periods to it.
#define START_NS 1
#define MAX_ELAPSED_NS (INT64_MAX / 2)

// The defaults of `ledge serve`.
static const CoreSettings CORE_SETTINGS = {.shard_count = 1,
                                           .records_on_request = true,
                                           .max_rooms = 4096,
                                           .max_connections = 1,
                                           .max_views = 4096,
                                           .max_message_bytes = 64 << 20,
                                           .lag_bytes = 16 << 20,
                                           .max_queue_bytes = 256 << 20};
static const StoreSettings STORE_SETTINGS = {.checkpoint_ticks = 1200, .segment_bytes = 32 << 20};

struct LedgeEngine {
    ServerCore core;
    RecordingStore store;
    RamDisk disk;
    Environment environment;
    STAILQ_HEAD(, Message) messages;
    STAILQ_HEAD(, Task) disk_tasks;
    int64_t now_ns;
    Session *session;    // NULL between connections
    bool could_not_open; // a session, which ledge_receive has yet to report
    Packet *lent;        // what ledge_receive last gave
};

static int64_t read_clock(void *engine) {
    return ((LedgeEngine *)engine)->now_ns;
}

static double read_date(void *engine) {
    return (double)(read_clock(engine) - START_NS) / NS_PER_SECOND;
}

// The one client is told of whatever goes wrong.
static void ignore_log(void *engine __attribute__((unused)), LogLevel level __attribute__((unused)),
                       const char *message __attribute__((unused)),
                       const char *const *fields __attribute__((unused))) {
}

static void ignore_change(void *engine __attribute__((unused))) {
}

static void post(void *engine, size_t shard __attribute__((unused)), Message *message) {
    STAILQ_INSERT_TAIL(&((LedgeEngine *)engine)->messages, message, in_mailbox);
}

static void submit_to_disk(RecordingStore *store, Task *task) {
    STAILQ_INSERT_TAIL(&CONTAINER_OF(store, LedgeEngine, store)->disk_tasks, task, link);
}

static bool has_work(const LedgeEngine *engine) {
    return !STAILQ_EMPTY(&engine->messages) || !STAILQ_EMPTY(&engine->disk_tasks) ||
           shard_deadline_ns(engine->core.shards) <= engine->now_ns;
}

static void run_disk_tasks(LedgeEngine *engine) {
    for (Task *task; (task = STAILQ_FIRST(&engine->disk_tasks));) {
        STAILQ_REMOVE_HEAD(&engine->disk_tasks, link);
        task->run(task, &engine->store);
    }
    while (store_maintain(&engine->store) <= engine->now_ns)
        continue;
}

static void run_until_idle(LedgeEngine *engine) {
    while (has_work(engine)) {
        for (Message *message; (message = STAILQ_FIRST(&engine->messages));) {
            STAILQ_REMOVE_HEAD(&engine->messages, in_mailbox);
            message->handle(message);
        }
        shard_run(engine->core.shards);
        run_disk_tasks(engine);
    }
}

static void catch_up(LedgeEngine *engine) {
    if (!has_work(engine))
        return;
    environment_enter(&engine->environment);
    run_until_idle(engine);
    environment_leave(&engine->environment);
}

static void hang_up(LedgeEngine *engine) {
    if (engine->session)
        session_close(engine->session);
    engine->session = NULL;
    engine->could_not_open = false;
    catch_up(engine);
}

static void free_engine(LedgeEngine *engine) {
    environment_free(&engine->environment);
    heap_free(engine);
}

LedgeEngine *ledge_open(size_t max_memory_bytes) {
    LedgeEngine *engine = heap_alloc(NULL, 1, sizeof *engine);
    if (!engine || !environment_init(&engine->environment)) {
        heap_free(engine);
        return NULL;
    }
    engine->now_ns = START_NS;
    STAILQ_INIT(&engine->messages);
    STAILQ_INIT(&engine->disk_tasks);
    CoreSettings settings = CORE_SETTINGS;
    settings.backend = backend_fastest();
    settings.max_memory_bytes = max_memory_bytes;
    ServerCore *core = &engine->core;
    Host host = {engine, read_clock, read_date, ignore_log, .thread_cpu_ns = NULL};
    if (!core_init(core, &settings, host, (Mailbox){engine, post})) {
        free_engine(engine);
        return NULL;
    }
    engine->disk = ram_disk_make(&core->heap, &core->host);
    core_mount(core, &engine->store, &engine->disk.disk, &STORE_SETTINGS, submit_to_disk);
    if (recovery_start(core, &(Error){0}))
        return engine;
    ledge_close(engine);
    return NULL;
}

void ledge_close(LedgeEngine *engine) {
    if (!engine)
        return;
    packet_release(engine->lent);
    hang_up(engine);
    environment_enter(&engine->environment);
    core_suspend_recorders(&engine->core);
    run_disk_tasks(engine);
    store_free(&engine->store);
    ram_disk_free(&engine->disk);
    core_free(&engine->core);
    environment_leave(&engine->environment);
    assert(engine->core.heap.used_bytes == 0);
    free_engine(engine);
}

void ledge_send(LedgeEngine *engine, const void *bytes, size_t size) {
    if (!engine->session && !engine->could_not_open)
        engine->session = session_open(engine->core.shards, (Peer){"local"}, ignore_change, NULL);
    engine->could_not_open = !engine->session;
    if (!engine->session || size == 0)
        return;
    environment_enter(&engine->environment);
    session_receive(engine->session, bytes, size);
    run_until_idle(engine);
    environment_leave(&engine->environment);
}

LedgeReceipt ledge_receive(LedgeEngine *engine, const void **message, size_t *size) {
    packet_release(engine->lent);
    engine->lent = NULL;
    *message = NULL;
    *size = 0;
    // A long step waits while its events are unread, so reading may have let it go on.
    catch_up(engine);
    Session *session = engine->session;
    if (session && session_output(session)) {
        engine->lent = packet_retain((Packet *)session_output(session));
        session_output_sent(session);
        *message = engine->lent->bytes;
        *size = engine->lent->size;
        return LEDGE_MESSAGE;
    }
    if (session ? session_state(session) == SESSION_OPEN : !engine->could_not_open)
        return LEDGE_NOTHING;
    hang_up(engine);
    return LEDGE_HUNG_UP;
}

void ledge_set_time(LedgeEngine *engine, int64_t elapsed_ns) {
    engine->now_ns =
        time_later(engine->now_ns, START_NS + time_earlier(elapsed_ns, MAX_ELAPSED_NS));
    catch_up(engine);
}

int64_t ledge_deadline(const LedgeEngine *engine) {
    int64_t due_ns = has_work(engine) ? engine->now_ns : shard_deadline_ns(engine->core.shards);
    return due_ns == TIME_NEVER ? LEDGE_NEVER : due_ns - START_NS;
}
