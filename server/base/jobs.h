// Jobs: a loop of a tick, cut into blocks that several threads run at once. The core has no threads
// of its own, so the host lends them. No result may depend on how a loop is cut, or on the order in
// which its blocks run.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    JOBS_MOST_THREADS = 16,
    JOBS_BLOCKS_PER_THREAD = 4,
    JOBS_MOST_BLOCKS = JOBS_MOST_THREADS * JOBS_BLOCKS_PER_THREAD,
};

typedef void BlockJob(void *context, uint32_t block);

// The threads that one tick has borrowed.
typedef struct JobTeam {
    uint32_t thread_count;   // the caller's included
    uint32_t least_block_ns; // less work than this is not worth handing over
    // Runs each of the blocks once, and returns when all are done.
    void (*run)(struct JobTeam *team, uint32_t block_count, BlockJob *job, void *context);
    void (*give_back)(struct JobTeam *team);
} JobTeam;

typedef struct JobLender {
    // NULL if no thread is idle, or a tick of about `work_ns` is too short to gain. Any thread may
    // call it.
    JobTeam *(*borrow)(struct JobLender *lender, size_t work_ns);
} JobLender;

// The number of blocks for a loop of about `work_ns`. Here and below `team` may be NULL, which
// gives one block.
static inline uint32_t jobs_block_count(const JobTeam *team, size_t work_ns) {
    size_t each = team ? work_ns / team->least_block_ns / team->thread_count : 0;
    if (each == 0)
        return 1;
    return team->thread_count *
           (uint32_t)(each < JOBS_BLOCKS_PER_THREAD ? each : JOBS_BLOCKS_PER_THREAD);
}

// Where a block starts among `count` items. It ends where the next one starts.
static inline size_t jobs_block_start(size_t count, uint32_t block, uint32_t block_count) {
    return (size_t)((uint64_t)count * block / block_count);
}

typedef void RangeJob(void *context, size_t first, size_t end);

void jobs_run_split(JobTeam *team, size_t first, size_t end, size_t item_ns, RangeJob *job,
                    void *context);

// Covers the items from `first` up to `end`, each of which takes about `item_ns`.
static inline void jobs_run(JobTeam *team, size_t first, size_t end, size_t item_ns, RangeJob *job,
                            void *context) {
    if (team)
        jobs_run_split(team, first, end, item_ns, job, context);
    else
        job(context, first, end);
}
