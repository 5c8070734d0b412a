#include "base/jobs.h"

typedef struct SplitRange {
    RangeJob *job;
    void *context;
    size_t first, count;
    uint32_t block_count;
} SplitRange;

static void run_block(void *context, uint32_t block) {
    const SplitRange *range = context;
    size_t first = jobs_block_start(range->count, block, range->block_count);
    size_t end = jobs_block_start(range->count, block + 1, range->block_count);
    if (first < end)
        range->job(range->context, range->first + first, range->first + end);
}

void jobs_run_split(JobTeam *team, size_t first, size_t end, size_t item_ns, RangeJob *job,
                    void *context) {
    SplitRange range = {job, context, first, end - first,
                        jobs_block_count(team, (end - first) * item_ns)};
    if (range.block_count > 1)
        team->run(team, range.block_count, run_block, &range);
    else
        job(context, first, end);
}
