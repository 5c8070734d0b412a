// Lends the cores of idle workers to a large room's tick. Each worker has a helper thread that
// stands in for it while its loop sleeps. The helper stops between two blocks when the loop wakes,
// so the worker's own rooms and sockets never wait for it.
#pragma once

#include "base/jobs.h"

#include <stdbool.h>

typedef struct JobPool JobPool;

// NULL if memory runs out. Threads are started when they are first lent.
JobPool *job_pool_create(size_t worker_count);
// Nothing may be on loan. Takes NULL.
void job_pool_destroy(JobPool *pool);

JobLender *job_pool_lender(JobPool *pool);
// For the worker's own thread.
void job_pool_set_idle(JobPool *pool, size_t worker, bool is_idle);
