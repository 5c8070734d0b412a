// Threads that run chores from one queue. A pool of one runs them in order.
#pragma once

#include "room/storage/recording_store.h"

#include <uv.h>

enum {
    THREAD_POOL_MAX_THREADS = 64,
};

typedef struct ThreadPool {
    Archive *archive; // is passed to chores, and tidied between them; may be NULL
    uv_mutex_t lock;
    uv_cond_t changed;
    STAILQ_HEAD(, Chore) chores;
    bool is_stopping;
    size_t thread_count;
    uv_thread_t threads[THREAD_POOL_MAX_THREADS];
} ThreadPool;

// A pool without an archive only computes, and gives way to threads that have ticks to run. The
// pool must not move. A failure leaves nothing to stop.
bool thread_pool_start(ThreadPool *pool, size_t thread_count, Archive *archive, Error *error);
// From any thread.
void thread_pool_submit(ThreadPool *pool, Chore *chore);
// Runs the chores that are left first.
void thread_pool_stop(ThreadPool *pool);
