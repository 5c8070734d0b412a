// The threads on which one shard's slow work runs. Each piece gets a thread to itself, because any
// may take minutes, and the system shares the cores between them. The more there are, the lower
// the priority of the last, so that together they never crowd out a loop.
//
// Only the shard's thread calls these, so there is no lock. Work comes back through its mailbox.
#pragma once

#include "rpc/server_core.h"

#include <uv.h>

enum {
    SLOW_POOL_MAX_THREADS = 64, // further work waits for one of them
};

typedef struct SlowThread {
    struct SlowPool *pool;
    uv_thread_t thread;
    uv_sem_t wakeup;
    Work *work; // NULL while it is idle
} SlowThread;

typedef struct SlowPool {
    Shard *shard;
    int64_t slow_ns;   // the CPU time from which a piece counts as slow
    size_t away_count; // pieces that have yet to come back, adopted ones too
    STAILQ_HEAD(, Message) backlog;
    size_t thread_count;
    SlowThread threads[SLOW_POOL_MAX_THREADS];
} SlowPool;

// The pool must not move.
void slow_pool_init(SlowPool *pool, Shard *shard, int64_t slow_ns);
// No work may be away.
void slow_pool_free(SlowPool *pool);

// Runs the work, and later finishes it. False if the system will not give it a single thread.
bool slow_pool_submit(SlowPool *pool, Work *work);
// Whether slow_pool_adopt would lower the thread's priority. The only piece that is away keeps its
// own.
static inline bool slow_pool_would_demote(const SlowPool *pool) {
    return pool->away_count > 0;
}

// Takes charge of work that is running already, on the thread with that id.
void slow_pool_adopt(SlowPool *pool, Work *work, pid_t thread, int64_t cpu_start_ns);
// For that thread, when the work has run. It must not touch the pool afterwards.
void slow_pool_return(SlowPool *pool, Work *work);
