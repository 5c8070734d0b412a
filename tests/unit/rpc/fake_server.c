#include "rpc/fake_server.h"

#include "rpc/auth/token.h"
#include "rpc/json/json_stream.h"
#include "rpc/mount.h"
#include "rpc/shard/recovery.h"
#include "rpc/shard/shard_loop.h"
#include "support/check.h"

const CoreSettings FAKE_SETTINGS = {.shard_count = 2,
                                    .read_token = rights_from_token,
                                    .max_rooms = 100,
                                    .max_views = 100,
                                    .max_message_bytes = 1 << 20,
                                    .lag_bytes = 1 << 20,
                                    .max_queue_bytes = 1 << 24};

static int64_t read_clock(void *context) {
    FakeServer *server = context;
    return server->now_ns += server->reading_ns;
}

static double read_date(void *context) {
    return (double)((FakeServer *)context)->now_ns / NS_PER_SECOND;
}

static void print_log(void *server, LogLevel level, const char *message,
                      const char *const *fields) {
    if (!((FakeServer *)server)->prints_log || level == LOG_DEBUG)
        return;
    fprintf(stderr, "log: %s", message);
    for (; *fields; fields += 2)
        fprintf(stderr, ", %s %s", fields[0], fields[1]);
    fputc('\n', stderr);
}

static void ignore_change(void *context __attribute__((unused))) {
}

static void post(void *server, size_t shard, Message *message) {
    STAILQ_INSERT_TAIL(&((FakeServer *)server)->inboxes[shard], message, in_mailbox);
}

static void submit_to_pool(void *server, Task *task) {
    STAILQ_INSERT_TAIL(&((FakeServer *)server)->pool_tasks, task, link);
}

static void submit_to_disk(RecordingStore *store, Task *task) {
    STAILQ_INSERT_TAIL(&CONTAINER_OF(store, FakeServer, store)->disk_tasks, task, link);
}

bool fake_start_with(FakeServer *server, const CoreSettings *settings) {
    assert_in_range(settings->shard_count, 1, FAKE_MAX_SHARDS);
    *server = (FakeServer){.now_ns = NS_PER_SECOND};
    for (size_t i = 0; i < FAKE_MAX_SHARDS; i++)
        STAILQ_INIT(&server->inboxes[i]);
    STAILQ_INIT(&server->disk_tasks);
    STAILQ_INIT(&server->pool_tasks);
    STAILQ_INIT(&server->away);
    bool started = core_init(&server->core, settings,
                             (Host){server, read_clock, read_date, print_log, NULL, NULL},
                             (Mailbox){server, post});
    server->core.pool = (ComputePool){server, submit_to_pool};
    return started;
}

void fake_start(FakeServer *server) {
    assert_true(fake_start_with(server, &FAKE_SETTINGS));
}

bool fake_mount(FakeServer *server, Disk *disk, StoreSettings settings) {
    core_mount(&server->core, &server->store, disk, &settings, submit_to_disk);
    return recovery_start(&server->core, &(Error){0});
}

void fake_await_reopening(FakeServer *server) {
    for (size_t i = 0; i < server->core.settings.shard_count; i++)
        while (server->core.shards[i].is_reopening)
            fake_run_once(server);
}

void fake_stop(FakeServer *server) {
    fake_await_reopening(server);
    fake_run_until(server, server->now_ns);
    assert_int_equal(server->core.session_count, 0);
    core_suspend_recorders(&server->core);
    while (!STAILQ_EMPTY(&server->disk_tasks))
        fake_run_disk_task(server);
    if (server->store.disk)
        store_free(&server->store);
    core_free(&server->core);
    assert_int_equal(server->core.heap.used_bytes, 0);
}

bool fake_deliver_message(FakeServer *server, size_t shard) {
    Message *message = STAILQ_FIRST(&server->inboxes[shard]);
    if (!message)
        return false;
    STAILQ_REMOVE_HEAD(&server->inboxes[shard], in_mailbox);
    message->handle(message);
    return true;
}

static bool run_task(TaskQueue *queue, RecordingStore *store) {
    Task *task = STAILQ_FIRST(queue);
    if (!task)
        return false;
    STAILQ_REMOVE_HEAD(queue, link);
    task->run(task, store);
    return true;
}

bool fake_run_pool_task(FakeServer *server) {
    return run_task(&server->pool_tasks, NULL);
}

bool fake_run_disk_task(FakeServer *server) {
    if (!server->store.disk || run_task(&server->disk_tasks, &server->store))
        return server->store.disk != NULL;
    int64_t next_ns = store_maintain(&server->store);
    return next_ns <= server->now_ns;
}

void fake_run_shard(FakeServer *server, size_t shard, SlownessTest *is_slow, void *context) {
    for (Work *work; (work = shard_next_work(&server->core.shards[shard]));) {
        if (work->is_slow || is_slow(context, work)) {
            work->runner = &server->core.shards[shard];
            STAILQ_INSERT_TAIL(&server->away, &work->message, in_mailbox);
            continue;
        }
        work_run(work, &server->core.shards[shard].scratch);
        work_finish(work, false);
    }
}

static void on_quick_return(Message *message) {
    work_finish(CONTAINER_OF(message, Work, message), false);
}

static void on_slow_return(Message *message) {
    work_finish(CONTAINER_OF(message, Work, message), true);
}

bool fake_run_away_work(FakeServer *server, size_t skipped, bool is_slow) {
    Message *message = STAILQ_FIRST(&server->away);
    if (!message)
        return false;
    for (; skipped > 0 && STAILQ_NEXT(message, in_mailbox); skipped--)
        message = STAILQ_NEXT(message, in_mailbox);
    STAILQ_REMOVE(&server->away, message, Message, in_mailbox);
    Work *work = CONTAINER_OF(message, Work, message);
    Scratch scratch = scratch_make(&server->core.heap);
    work_run(work, &scratch);
    scratch_free(&scratch);
    message->handle = is_slow ? on_slow_return : on_quick_return;
    shard_post(work->runner, message);
    return true;
}

static void empty_queues(FakeServer *server) {
    for (bool worked = true; worked;) {
        worked = fake_run_pool_task(server) || fake_run_disk_task(server) ||
                 fake_run_away_work(server, 0, false);
        for (size_t i = 0; i < server->core.settings.shard_count; i++)
            while (fake_deliver_message(server, i))
                worked = true;
    }
}

void fake_run_once(FakeServer *server) {
    empty_queues(server);
    for (size_t i = 0; i < server->core.settings.shard_count; i++)
        shard_run(&server->core.shards[i]);
    empty_queues(server);
}

int64_t fake_deadline_ns(const FakeServer *server) {
    int64_t next_ns = TIME_NEVER;
    for (size_t i = 0; i < server->core.settings.shard_count; i++)
        if (shard_deadline_ns(&server->core.shards[i]) < next_ns)
            next_ns = shard_deadline_ns(&server->core.shards[i]);
    return next_ns;
}

void fake_run_until(FakeServer *server, int64_t until_ns) {
    for (int64_t next_ns = 0; next_ns <= until_ns; next_ns = fake_deadline_ns(server)) {
        if (server->now_ns < next_ns)
            server->now_ns = next_ns;
        fake_run_once(server);
    }
}

Room *fake_room(const FakeServer *server, const char *name) {
    const Strand *strand = strand_find(&core_shard_of(&server->core, name)->strands, name);
    return strand ? strand->room : NULL;
}

void fake_close_room(FakeServer *server, const Room *room) {
    Shard *shard = core_shard_of(&server->core, room->name.text);
    Strand *strand = strand_open(&shard->strands, &room->name);
    Work work = {0};
    assert_true(strand_acquire(strand, &work));
    strand->context.scratch = &shard->scratch;
    core_close_room(&server->core, strand);
    strand_release(strand);
    strand_close(strand);
}

Session *fake_connect(FakeServer *server) {
    return session_open(&server->core.shards[0], (Peer){"test"}, ignore_change, NULL);
}

void fake_encode(Output *json, Output *message) {
    for (size_t i = 0; i < json->size; i++)
        json->bytes[i] = json->bytes[i] == '\'' ? '"' : json->bytes[i];
    Error error;
    Document document;
    if (!document_from_json(&document, output_bytes(json), message->heap, &error))
        fail_msg("%s in %.*s", error.message, (int)json->size, json->bytes);
    output_raw(message, document.bytes.bytes, document.bytes.size);
    document_free(&document);
}

void fake_send(FakeServer *server, Session *session, const char *method, const char *args) {
    Output json = {.heap = &server->test_heap};
    Output message = {.heap = &server->test_heap};
    output_format(&json, "[0, 1, '%s', [%s]]", method, args);
    fake_encode(&json, &message);
    // In two pieces, so that the framer has to hold the first.
    session_receive(session, message.bytes, 2);
    session_receive(session, message.bytes + 2, message.size - 2);
    output_free(&json);
    output_free(&message);
}

Output fake_receive(FakeServer *server, Session *session) {
    Output lines = {.heap = &server->test_heap};
    for (const Packet *packet; (packet = session_output(session)); session_output_sent(session)) {
        json_stream_write(
            &(JsonStream){.msgpack = (Bytes){(const char *)packet->bytes, packet->size}}, &lines,
            SIZE_MAX);
        output_raw(&lines, "\n", 1);
    }
    output_raw(&lines, "", 1);
    return lines;
}
