#include "net/threads/parallel.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct Batch {
    void (*work)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} Batch;

static void work_through(void *context) {
    Batch *batch = context;
    for (size_t index; (index = batch->next++) < batch->count;)
        batch->work(batch->context, index);
}

void run_in_parallel(size_t count, size_t thread_count, void (*work)(void *context, size_t index),
                     void *context) {
    Batch batch = {work, context, count, 0};
    uv_thread_t threads[PARALLEL_MAX_THREADS];
    size_t started = 0;
    while (started + 1 < thread_count && started + 1 < count && started < PARALLEL_MAX_THREADS &&
           uv_thread_create(&threads[started], work_through, &batch) == 0)
        started++;
    work_through(&batch);
    while (started > 0)
        uv_thread_join(&threads[--started]);
}
