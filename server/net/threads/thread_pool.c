#include "net/threads/thread_pool.h"

#include "room/tick_clock.h"

#include <unistd.h>

enum {
    NICENESS = 5,
};

// On Linux each thread has a niceness of its own.
static void lower_priority(void) {
    int unused = nice(NICENESS);
    (void)unused;
}

// Does the store's idle work, or waits for a task. Call it with the lock held, which it releases
// meanwhile.
static void maintain_or_wait(ThreadPool *pool) {
    int64_t wait_ns = TIME_NEVER;
    if (pool->store) {
        uv_mutex_unlock(&pool->lock);
        int64_t next_ns = store_maintain(pool->store);
        if (next_ns != TIME_NEVER)
            wait_ns = next_ns - host_now_ns(pool->store->host);
        uv_mutex_lock(&pool->lock);
    }
    if (wait_ns <= 0 || pool->is_stopping || !STAILQ_EMPTY(&pool->tasks))
        return;
    if (wait_ns == TIME_NEVER)
        uv_cond_wait(&pool->changed, &pool->lock);
    else
        uv_cond_timedwait(&pool->changed, &pool->lock, (uint64_t)wait_ns);
}

static void serve(void *context) {
    ThreadPool *pool = context;
    if (!pool->store)
        lower_priority();
    uv_mutex_lock(&pool->lock);
    while (!pool->is_stopping || !STAILQ_EMPTY(&pool->tasks)) {
        Task *task = STAILQ_FIRST(&pool->tasks);
        if (!task) {
            maintain_or_wait(pool);
            continue;
        }
        STAILQ_REMOVE_HEAD(&pool->tasks, link);
        uv_mutex_unlock(&pool->lock);
        task->run(task, pool->store);
        uv_mutex_lock(&pool->lock);
    }
    uv_mutex_unlock(&pool->lock);
}

bool thread_pool_start(ThreadPool *pool, size_t thread_count, RecordingStore *store, Error *error) {
    *pool = (ThreadPool){.store = store};
    STAILQ_INIT(&pool->tasks);
    if (uv_mutex_init(&pool->lock) != 0)
        return error_out_of_memory(error);
    if (uv_cond_init(&pool->changed) != 0) {
        uv_mutex_destroy(&pool->lock);
        return error_out_of_memory(error);
    }
    while (pool->thread_count < thread_count && pool->thread_count < THREAD_POOL_MAX_THREADS &&
           uv_thread_create(&pool->threads[pool->thread_count], serve, pool) == 0)
        pool->thread_count++;
    if (pool->thread_count > 0)
        return true;
    thread_pool_stop(pool);
    return error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

void thread_pool_submit(ThreadPool *pool, Task *task) {
    uv_mutex_lock(&pool->lock);
    STAILQ_INSERT_TAIL(&pool->tasks, task, link);
    uv_cond_signal(&pool->changed);
    uv_mutex_unlock(&pool->lock);
}

void thread_pool_stop(ThreadPool *pool) {
    uv_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    uv_cond_broadcast(&pool->changed);
    uv_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        uv_thread_join(&pool->threads[i]);
    uv_cond_destroy(&pool->changed);
    uv_mutex_destroy(&pool->lock);
}
