// A thread with a libuv loop, which runs one shard and the connections whose sessions are on it.
#pragma once

#include "net/server.h"
#include "net/threads/deadline_timer.h"

enum {
    WORKER_READ_BYTES = 64 << 10,
};

typedef STAILQ_HEAD(LetterQueue, Message) LetterQueue;

// What the workers and the acceptor share.
typedef struct ServerState {
    ServerSettings settings;
    ServerCore core;
    atomic_size_t connection_count;
    _Atomic uint64_t refused_connections;
} ServerState;

typedef struct Worker {
    ServerState *shared;
    Shard *shard;
    uv_loop_t loop;
    uv_thread_t thread;
    uv_prepare_t before_sleep;
    uv_idle_t stay_awake;
    uv_timer_t patrol;
    uv_tcp_t first_stream; // never opened
    DeadlineTimer deadline_timer;
    Message stop;
    LIST_HEAD(, Connection) connections;
    TAILQ_HEAD(, Connection) changed; // those that may have something to send or do

    uv_mutex_t inbox_lock; // guards the next three
    LetterQueue inbox;
    uv_async_t inbox_async;
    bool is_awake; // it will look at its inbox without being rung

    char read_buffer[WORKER_READ_BYTES];
} Worker;

// A failure leaves nothing to free.
bool worker_init(Worker *worker, ServerState *shared, Shard *shard, Error *error);
// Every worker must have been made first, since this one may post to any.
bool worker_start(Worker *worker, Error *error);
// Has it close its connections and end. Then call worker_join.
void worker_stop(Worker *worker);
// If it never started, this does the stopping.
void worker_join(Worker *worker, bool started);
// Once all have been joined: opens its inbox and runs its shard a little. False if it had neither.
bool worker_finish_some(Worker *worker);
void worker_free(Worker *worker);

// From any thread.
void worker_post(Worker *worker, Message *message);

// Spares the bell for what the worker is about to post to itself.
void worker_note_awake(Worker *worker);
// Call it when it gets a connection: from then on it checks their deadlines.
void worker_start_patrol(Worker *worker);

// Closes a loop that is not running, with whatever handles it still has.
void loop_dispose(uv_loop_t *loop);

static inline int64_t worker_now_ns(const Worker *worker) {
    return host_now_ns(&worker->shared->core.host);
}
