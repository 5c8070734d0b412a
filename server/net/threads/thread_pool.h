// Threads that run tasks from one queue. A pool of one runs them in order.
#pragma once

#include "room/storage/recording_store.h"

#include <uv.h>

enum {
    THREAD_POOL_MAX_THREADS = 64,
};

typedef struct ThreadPool {
    RecordingStore *store; // is passed to tasks, and maintained between them; may be NULL
    uv_mutex_t lock;
    uv_cond_t changed;
    STAILQ_HEAD(, Task) tasks;
    bool is_stopping;
    size_t thread_count;
    uv_thread_t threads[THREAD_POOL_MAX_THREADS];
} ThreadPool;

// A pool without a store only computes, and gives way to threads that have ticks to run. The
// pool must not move. A failure leaves nothing to stop.
bool thread_pool_start(ThreadPool *pool, size_t thread_count, RecordingStore *store, Error *error);
// From any thread.
void thread_pool_submit(ThreadPool *pool, Task *task);
// Runs the tasks that are left, then joins the threads.
void thread_pool_stop(ThreadPool *pool);
