#include "net/threads/slow_pool.h"

#include "net/threads/watchdog.h"

#include <assert.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    // Three steps of niceness halve a thread's share of a contended core.
    FIRST_NICENESS = 2,
    NICENESS_STEP = 3,
};

// On Linux each thread has a niceness of its own, which the system caps. A thread that has ended
// meanwhile is no loss, so the result does not matter.
static void lower_priority(pid_t thread, size_t rank) {
    int own = getpriority(PRIO_PROCESS, (id_t)gettid());
    setpriority(PRIO_PROCESS, (id_t)thread, own + FIRST_NICENESS + NICENESS_STEP * (int)rank);
}

static void serve(void *context) {
    SlowThread *thread = context;
    SlowPool *pool = thread->pool;
    Scratch scratch = scratch_make(&pool->shard->core->heap);
    lower_priority(gettid(), (size_t)(thread - pool->threads));
    for (uv_sem_wait(&thread->wakeup); thread->work; uv_sem_wait(&thread->wakeup)) {
        int64_t start_ns = cpu_time_ns(CLOCK_THREAD_CPUTIME_ID);
        work_run(thread->work, &scratch);
        scratch_free(&scratch);
        thread->work->cpu_ns = cpu_time_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
        shard_post(pool->shard, &thread->work->message);
    }
}

static void on_done(Message *message);

static void assign(SlowThread *thread, Work *work) {
    work->message.handle = on_done;
    work->runner = thread;
    thread->work = work;
    uv_sem_post(&thread->wakeup);
}

static void on_done(Message *message) {
    Work *work = CONTAINER_OF(message, Work, message);
    SlowThread *thread = work->runner;
    SlowPool *pool = thread->pool;
    thread->work = NULL;
    pool->away_count--;
    work_finish(work, work->cpu_ns >= pool->slow_ns);
    Message *next = STAILQ_FIRST(&pool->backlog);
    if (!next)
        return;
    STAILQ_REMOVE_HEAD(&pool->backlog, in_mailbox);
    assign(thread, CONTAINER_OF(next, Work, message));
}

// The idle thread of the highest priority, or a new one. NULL if there can be no more.
static SlowThread *find_thread(SlowPool *pool) {
    for (size_t i = 0; i < pool->thread_count; i++)
        if (!pool->threads[i].work)
            return &pool->threads[i];
    if (pool->thread_count == SLOW_POOL_MAX_THREADS)
        return NULL;
    SlowThread *thread = &pool->threads[pool->thread_count];
    thread->pool = pool;
    if (uv_sem_init(&thread->wakeup, 0) != 0)
        return NULL;
    if (uv_thread_create(&thread->thread, serve, thread) != 0) {
        uv_sem_destroy(&thread->wakeup);
        return NULL;
    }
    pool->thread_count++;
    return thread;
}

void slow_pool_init(SlowPool *pool, Shard *shard, int64_t slow_ns) {
    *pool = (SlowPool){.shard = shard, .slow_ns = slow_ns};
    STAILQ_INIT(&pool->backlog);
}

void slow_pool_free(SlowPool *pool) {
    assert(pool->away_count == 0);
    for (size_t i = 0; i < pool->thread_count; i++) {
        uv_sem_post(&pool->threads[i].wakeup);
        uv_thread_join(&pool->threads[i].thread);
        uv_sem_destroy(&pool->threads[i].wakeup);
    }
}

bool slow_pool_submit(SlowPool *pool, Work *work) {
    SlowThread *thread = find_thread(pool);
    if (pool->thread_count == 0)
        return false;
    pool->away_count++;
    if (thread)
        assign(thread, work);
    else
        STAILQ_INSERT_TAIL(&pool->backlog, &work->message, in_mailbox);
    return true;
}

void slow_pool_adopt(SlowPool *pool, Work *work, pid_t thread, int64_t cpu_start_ns) {
    work->cpu_start_ns = cpu_start_ns;
    if (slow_pool_would_demote(pool))
        lower_priority(thread, pool->away_count);
    pool->away_count++;
    work_note_slow(work);
}

static void on_adopted_done(Message *message) {
    Work *work = CONTAINER_OF(message, Work, message);
    ((SlowPool *)work->runner)->away_count--;
    work->cpu_ns -= work->cpu_start_ns;
    work_finish(work, true);
}

void slow_pool_return(SlowPool *pool, Work *work) {
    work->message.handle = on_adopted_done;
    work->runner = pool;
    work->cpu_ns = cpu_time_ns(CLOCK_THREAD_CPUTIME_ID);
    shard_post(pool->shard, &work->message);
}
