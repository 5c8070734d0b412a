// A libuv loop, which runs one shard and the connections whose sessions are on it. Slow work leaves
// the loop: what is expected to be slow goes to the slow pool, and for the rest the watchdog moves
// the loop to another thread. "The worker's thread" is whichever has the loop.
#pragma once

#include "net/server_state.h"
#include "net/threads/deadline_timer.h"
#include "net/threads/slow_pool.h"
#include "net/threads/watchdog.h"

enum {
    WORKER_READ_BYTES = 64 << 10,
};

typedef STAILQ_HEAD(MessageQueue, Message) MessageQueue;

typedef struct Connection Connection;

// What a worker does to its connections. The transport implements it.
typedef struct ConnectionOps {
    // Must take the connection off the `changed` list.
    void (*update)(Connection *connection);
    // Checks the deadlines of `first`, and of those after it in the worker's list.
    void (*check_timeouts)(Connection *first, int64_t now_ns);
    // Begins to close `first`, and those after it. Each leaves the worker's list within a second.
    void (*stop)(Connection *first);
} ConnectionOps;

typedef struct Worker {
    ServerState *shared;
    Shard *shard;
    const ConnectionOps *connection_ops;
    uv_loop_t loop;
    Watchdog watchdog;
    Work *running; // on the loop
    SlowPool slow_pool;
    uv_prepare_t before_sleep;
    uv_timer_t timeout_check;
    uv_tcp_t first_stream; // never opened
    DeadlineTimer deadline_timer;
    Message stop;
    bool is_stopping; // it ends once its last connection has closed
    LIST_HEAD(, Connection) connections;
    TAILQ_HEAD(, Connection) changed; // those that may have something to send or do

    uv_mutex_t inbox_lock; // guards the next three
    MessageQueue inbox;
    uv_async_t inbox_async;
    bool is_awake; // it will look at its inbox without a wakeup

    char read_buffer[WORKER_READ_BYTES];
} Worker;

// A failure leaves nothing to free.
bool worker_init(Worker *worker, ServerState *shared, Shard *shard, const ConnectionOps *ops,
                 Error *error);
// Every worker must have been made first, since this one may post to any.
bool worker_start(Worker *worker, Error *error);
// Tells the worker to close its connections and end. Then call worker_join.
void worker_stop(Worker *worker);
// For a worker that never started, this runs its loop until it has stopped.
void worker_join(Worker *worker, bool started);
// Once all have been joined: delivers its messages and runs its shard once. False if it was idle.
bool worker_finish_some(Worker *worker);
// Whether slow work has yet to come back, or rooms to reopen.
bool worker_has_work_away(const Worker *worker);
void worker_free(Worker *worker);

// From any thread.
void worker_post(Worker *worker, Message *message);

// Saves the wakeup, a system call, for messages that the worker is about to post to itself.
void worker_note_awake(Worker *worker);
// Call it for each new connection. The checks stop by themselves when none is left.
void worker_start_timeout_checks(Worker *worker);

// Closes a loop that is not running, with whatever handles it still has.
void loop_dispose(uv_loop_t *loop);

static inline int64_t worker_now_ns(const Worker *worker) {
    return host_now_ns(&worker->shared->core.host);
}
