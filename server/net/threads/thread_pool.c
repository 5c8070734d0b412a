#include "net/threads/thread_pool.h"

#include "room/pace.h"

#include <unistd.h>

enum {
    NICENESS = 5,
};

// On Linux each thread has a niceness of its own.
static void give_way(void) {
    int unused = nice(NICENESS);
    (void)unused;
}

// With the lock held, which it lets go of meanwhile.
static void tidy_or_wait(Crew *crew) {
    int64_t wait_ns = TIME_NEVER;
    if (crew->archive) {
        uv_mutex_unlock(&crew->lock);
        int64_t next_ns = archive_tidy(crew->archive);
        if (next_ns != TIME_NEVER)
            wait_ns = next_ns - host_now_ns(crew->archive->host);
        uv_mutex_lock(&crew->lock);
    }
    if (wait_ns <= 0 || crew->is_stopping || !STAILQ_EMPTY(&crew->chores))
        return;
    if (wait_ns == TIME_NEVER)
        uv_cond_wait(&crew->changed, &crew->lock);
    else
        uv_cond_timedwait(&crew->changed, &crew->lock, (uint64_t)wait_ns);
}

static void serve(void *context) {
    Crew *crew = context;
    if (!crew->archive)
        give_way();
    uv_mutex_lock(&crew->lock);
    while (!crew->is_stopping || !STAILQ_EMPTY(&crew->chores)) {
        Chore *chore = STAILQ_FIRST(&crew->chores);
        if (!chore) {
            tidy_or_wait(crew);
            continue;
        }
        STAILQ_REMOVE_HEAD(&crew->chores, link);
        uv_mutex_unlock(&crew->lock);
        chore->run(chore, crew->archive);
        uv_mutex_lock(&crew->lock);
    }
    uv_mutex_unlock(&crew->lock);
}

bool crew_start(Crew *crew, size_t thread_count, Archive *archive, Error *error) {
    *crew = (Crew){.archive = archive};
    STAILQ_INIT(&crew->chores);
    if (uv_mutex_init(&crew->lock) != 0)
        return error_out_of_memory(error);
    if (uv_cond_init(&crew->changed) != 0) {
        uv_mutex_destroy(&crew->lock);
        return error_out_of_memory(error);
    }
    while (crew->thread_count < thread_count && crew->thread_count < CREW_MAX_THREADS &&
           uv_thread_create(&crew->threads[crew->thread_count], serve, crew) == 0)
        crew->thread_count++;
    if (crew->thread_count > 0)
        return true;
    crew_stop(crew);
    return error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

void crew_submit(Crew *crew, Chore *chore) {
    uv_mutex_lock(&crew->lock);
    STAILQ_INSERT_TAIL(&crew->chores, chore, link);
    uv_cond_signal(&crew->changed);
    uv_mutex_unlock(&crew->lock);
}

void crew_stop(Crew *crew) {
    uv_mutex_lock(&crew->lock);
    crew->is_stopping = true;
    uv_cond_broadcast(&crew->changed);
    uv_mutex_unlock(&crew->lock);
    for (size_t i = 0; i < crew->thread_count; i++)
        uv_thread_join(&crew->threads[i]);
    uv_cond_destroy(&crew->changed);
    uv_mutex_destroy(&crew->lock);
}
