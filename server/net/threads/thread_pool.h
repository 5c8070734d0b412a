// Threads that run chores from one queue. A crew of one runs them in order.
#pragma once

#include "room/archive.h"

#include <uv.h>

enum {
    CREW_MAX_THREADS = 64,
};

typedef struct Crew {
    Archive *archive; // is passed to chores, and tidied between them; may be NULL
    uv_mutex_t lock;
    uv_cond_t changed;
    STAILQ_HEAD(, Chore) chores;
    bool is_stopping;
    size_t thread_count;
    uv_thread_t threads[CREW_MAX_THREADS];
} Crew;

// A crew without an archive only computes, and gives way to threads that have ticks to run. The
// crew must not move. A failure leaves nothing to stop.
bool crew_start(Crew *crew, size_t thread_count, Archive *archive, Error *error);
// From any thread.
void crew_submit(Crew *crew, Chore *chore);
// Runs the chores that are left first.
void crew_stop(Crew *crew);
