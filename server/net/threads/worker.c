#include "net/threads/worker.h"

#include "rpc/shard/shard_loop.h"

enum {
    TIMEOUT_CHECK_PERIOD_MS = 250,
    // Connections are written to for about this long before ticks get a turn.
    WRITE_TURN_NS = 4 * NS_PER_MS,
    WRITES_BETWEEN_CLOCKS = 4,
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

static void close_handle(uv_handle_t *handle, void *context __attribute__((unused))) {
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void set_idle(const Worker *worker, bool is_idle) {
    ServerState *shared = worker->shared;
    job_pool_set_idle(shared->job_pool, (size_t)(worker->shard - shared->core.shards), is_idle);
}

// Runs just before the loop looks at its sockets. Stopping it then only keeps it from blocking.
static void decide_to_sleep(uv_prepare_t *handle) {
    Worker *worker = handle->data;
    if (worker->is_stopping && LIST_EMPTY(&worker->connections)) {
        // `is_awake` stays set from here on, so that nobody signals the closed `inbox_async`.
        deadline_timer_close(&worker->deadline_timer);
        uv_walk(&worker->loop, close_handle, NULL);
        return;
    }
    int64_t deadline_ns = shard_deadline_ns(worker->shard);
    if (TAILQ_EMPTY(&worker->changed) && deadline_ns > worker_now_ns(worker) &&
        try_to_sleep(worker)) {
        deadline_timer_set(&worker->deadline_timer, deadline_ns);
        // Its slow work is using its core.
        set_idle(worker, worker->slow_pool.away_count == 0);
    } else {
        uv_stop(&worker->loop);
    }
}

// Returns NULL at the end of the turn, or else the work during which this thread lost the loop.
static Work *run_turn(Worker *worker, Scratch *scratch, bool *is_demoted) {
    for (Work *work; (work = shard_next_work(worker->shard));) {
        bool leaves = work->is_slow || worker->slow_pool.slow_ns == 0;
        if (leaves && slow_pool_submit(&worker->slow_pool, work))
            continue;
        worker->running = work;
        *is_demoted = slow_pool_would_demote(&worker->slow_pool);
        uint64_t ticket = watchdog_enter(&worker->watchdog);
        work_run(work, scratch);
        if (!watchdog_leave(&worker->watchdog, ticket))
            return work;
        work_finish(work, false);
    }
    return NULL;
}

static void update_connections(Worker *worker) {
    int64_t until_ns = worker_now_ns(worker) + WRITE_TURN_NS;
    for (size_t count = 1; !TAILQ_EMPTY(&worker->changed); count++) {
        worker->connection_ops->update(TAILQ_FIRST(&worker->changed));
        if (count % WRITES_BETWEEN_CLOCKS == 0 && worker_now_ns(worker) > until_ns)
            return;
    }
}

// Socket callbacks only mark their connection as changed. All the work is done here, outside
// uv_run, so that another thread can take the loop in the middle of it.
static LoopOutcome run_loop(void *context) {
    Worker *worker = context;
    Scratch scratch = scratch_make(&worker->shared->core.heap);
    Work *slow;
    bool is_demoted = false;
    do {
        set_idle(worker, false);
        deliver_messages(worker);
        if ((slow = run_turn(worker, &scratch, &is_demoted)))
            break;
        deliver_messages(worker);
        update_connections(worker);
    } while (uv_run(&worker->loop, UV_RUN_ONCE));
    scratch_free(&scratch);
    if (!slow)
        return LOOP_ENDED;
    slow_pool_return(&worker->slow_pool, slow);
    return is_demoted ? LOOP_DEMOTED : LOOP_LOST;
}

static void on_takeover(void *context, pid_t old_thread, int64_t cpu_ns) {
    Worker *worker = context;
    slow_pool_adopt(&worker->slow_pool, worker->running, old_thread, cpu_ns);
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
    uv_timer_init(loop, &worker->timeout_check);
    // libuv reserves a file descriptor with a loop's first stream. Left until a rush of clients, it
    // could take the spare one that the acceptor frees in order to refuse them.
    uv_tcp_init(loop, &worker->first_stream);
    uv_prepare_init(loop, &worker->before_sleep);
    worker->timeout_check.data = worker->before_sleep.data = worker;
    uv_prepare_start(&worker->before_sleep, decide_to_sleep);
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
    int64_t slow_ns = (int64_t)shared->settings.slow_work_ms * NS_PER_MS;
    worker->watchdog = (Watchdog){run_loop, on_takeover, worker, .slow_ns = slow_ns};
    slow_pool_init(&worker->slow_pool, shard, slow_ns);
    STAILQ_INIT(&worker->inbox);
    TAILQ_INIT(&worker->changed);
    if (!check_started(uv_loop_init(&worker->loop), error))
        return false;
    if (check_started(open_handles(worker), error))
        return true;
    loop_dispose(&worker->loop);
    return false;
}

bool worker_start(Worker *worker, Error *error) {
    return check_started(watchdog_start(&worker->watchdog), error);
}

void worker_stop(Worker *worker) {
    worker_post(worker, &worker->stop);
}

void worker_join(Worker *worker, bool started) {
    if (started) {
        watchdog_join(&worker->watchdog);
        return;
    }
    deliver_messages(worker);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
}

bool worker_finish_some(Worker *worker) {
    bool has_work = deliver_messages(worker) || shard_deadline_ns(worker->shard) == 0;
    if (has_work)
        shard_run(worker->shard);
    return has_work;
}

bool worker_has_work_away(const Worker *worker) {
    return worker->slow_pool.away_count > 0 || worker->shard->is_reopening;
}

void worker_free(Worker *worker) {
    slow_pool_free(&worker->slow_pool);
    uv_loop_close(&worker->loop);
    uv_mutex_destroy(&worker->inbox_lock);
}
