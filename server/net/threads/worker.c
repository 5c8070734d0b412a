#include "net/threads/worker.h"

#include "rpc/shard_loop.h"

enum {
    TIMEOUT_CHECK_PERIOD_MS = 250,
};

void worker_post(Worker *worker, Message *message) {
    uv_mutex_lock(&worker->inbox_lock);
    STAILQ_INSERT_TAIL(&worker->inbox, message, in_mailbox);
    if (!worker->is_awake)
        uv_async_send(&worker->inbox_async);
    worker->is_awake = true;
    uv_mutex_unlock(&worker->inbox_lock);
}

// Returns false if the inbox was empty.
static bool deliver_messages(Worker *worker) {
    MessageQueue messages = STAILQ_HEAD_INITIALIZER(messages);
    uv_mutex_lock(&worker->inbox_lock);
    worker->is_awake = true;
    STAILQ_CONCAT(&messages, &worker->inbox);
    uv_mutex_unlock(&worker->inbox_lock);
    bool had_messages = !STAILQ_EMPTY(&messages);
    for (Message *message; (message = STAILQ_FIRST(&messages));) {
        STAILQ_REMOVE_HEAD(&messages, in_mailbox);
        message->handle(message);
    }
    return had_messages;
}

// Returns false if a message has come meanwhile.
static bool try_to_sleep(Worker *worker) {
    uv_mutex_lock(&worker->inbox_lock);
    bool sleeps = STAILQ_EMPTY(&worker->inbox);
    worker->is_awake = !sleeps;
    uv_mutex_unlock(&worker->inbox_lock);
    return sleeps;
}

void worker_note_awake(Worker *worker) {
    uv_mutex_lock(&worker->inbox_lock);
    worker->is_awake = true;
    uv_mutex_unlock(&worker->inbox_lock);
}

// An active idle handle is what keeps the loop from blocking.
static void do_nothing(uv_idle_t *handle __attribute__((unused))) {
}

static void close_handle(uv_handle_t *handle, void *context __attribute__((unused))) {
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

// All the work is done here, just before the loop looks at its sockets. Socket callbacks only mark
// their connection as changed.
static void work(uv_prepare_t *handle) {
    Worker *worker = handle->data;
    deliver_messages(worker);
    shard_run(worker->shard);
    deliver_messages(worker);
    while (!TAILQ_EMPTY(&worker->changed))
        worker->connection_ops->update(TAILQ_FIRST(&worker->changed));
    if (worker->is_stopping && LIST_EMPTY(&worker->connections)) {
        // `is_awake` stays set from here on, so that nobody signals `inbox_async` once it is
        // closed.
        deadline_timer_close(&worker->deadline_timer);
        uv_walk(&worker->loop, close_handle, NULL);
        return;
    }
    int64_t deadline_ns = shard_deadline_ns(worker->shard);
    if (deadline_ns > worker_now_ns(worker) && try_to_sleep(worker)) {
        uv_idle_stop(&worker->stay_awake);
        deadline_timer_set(&worker->deadline_timer, deadline_ns);
    } else {
        uv_idle_start(&worker->stay_awake, do_nothing);
    }
}

static void check_timeouts(uv_timer_t *timer) {
    Worker *worker = timer->data;
    if (LIST_EMPTY(&worker->connections))
        uv_timer_stop(timer);
    else
        worker->connection_ops->check_timeouts(LIST_FIRST(&worker->connections),
                                               worker_now_ns(worker));
}

void worker_start_timeout_checks(Worker *worker) {
    if (!uv_is_active((uv_handle_t *)&worker->timeout_check))
        uv_timer_start(&worker->timeout_check, check_timeouts, TIMEOUT_CHECK_PERIOD_MS,
                       TIMEOUT_CHECK_PERIOD_MS);
}

void loop_dispose(uv_loop_t *loop) {
    uv_walk(loop, close_handle, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

static void on_stop(Message *message) {
    Worker *worker = CONTAINER_OF(message, Worker, stop);
    worker->is_stopping = true;
    worker->connection_ops->stop(LIST_FIRST(&worker->connections));
}

static int open_handles(Worker *worker) {
    uv_loop_t *loop = &worker->loop;
    uv_idle_init(loop, &worker->stay_awake);
    uv_timer_init(loop, &worker->timeout_check);
    // libuv reserves a file descriptor with a loop's first stream. Left until a rush of clients, it
    // could take the spare one that the acceptor frees in order to refuse them.
    uv_tcp_init(loop, &worker->first_stream);
    uv_prepare_init(loop, &worker->before_sleep);
    worker->timeout_check.data = worker->before_sleep.data = worker;
    uv_prepare_start(&worker->before_sleep, work);
    int status = uv_async_init(loop, &worker->inbox_async, NULL);
    if (status == 0)
        status = deadline_timer_init(&worker->deadline_timer, loop);
    return status != 0 ? status : uv_mutex_init(&worker->inbox_lock);
}

static bool check_started(int status, Error *error) {
    return status == 0 ||
           error_set(error, ERROR_UNAVAILABLE, "cannot start a worker: %s", uv_strerror(status));
}

bool worker_init(Worker *worker, ServerState *shared, Shard *shard, const ConnectionOps *ops,
                 Error *error) {
    worker->shared = shared;
    worker->shard = shard;
    worker->connection_ops = ops;
    worker->stop.handle = on_stop;
    STAILQ_INIT(&worker->inbox);
    TAILQ_INIT(&worker->changed);
    if (!check_started(uv_loop_init(&worker->loop), error))
        return false;
    if (check_started(open_handles(worker), error))
        return true;
    loop_dispose(&worker->loop);
    return false;
}

static void run_loop(void *worker) {
    uv_run(&((Worker *)worker)->loop, UV_RUN_DEFAULT);
}

bool worker_start(Worker *worker, Error *error) {
    return check_started(uv_thread_create(&worker->thread, run_loop, worker), error);
}

void worker_stop(Worker *worker) {
    worker_post(worker, &worker->stop);
}

void worker_join(Worker *worker, bool started) {
    if (started)
        uv_thread_join(&worker->thread);
    else
        run_loop(worker);
}

bool worker_finish_some(Worker *worker) {
    bool has_work = deliver_messages(worker) || !TAILQ_EMPTY(&worker->shard->ready);
    if (has_work)
        shard_run(worker->shard);
    return has_work;
}

void worker_free(Worker *worker) {
    uv_loop_close(&worker->loop);
    uv_mutex_destroy(&worker->inbox_lock);
}
