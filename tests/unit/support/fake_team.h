// Lends "threads" that are all the caller's own. It cuts even the smallest loop into blocks, and
// runs them in a scrambled order, which shows any result that depends on either.
#pragma once

#include "base/array.h"
#include "base/jobs.h"

typedef struct FakeLender {
    JobLender lender;
    JobTeam team;
    uint32_t loans, jobs;
} FakeLender;

static inline void fake_team_run(JobTeam *team, uint32_t block_count, BlockJob *job,
                                 void *context) {
    const uint32_t prime = 67;
    FakeLender *fake = CONTAINER_OF(team, FakeLender, team);
    fake->jobs++;
    for (uint32_t i = block_count; i-- > 0;)
        job(context, (i * prime + fake->jobs) % block_count);
}

static inline void fake_team_give_back(JobTeam *team) {
    (void)team;
}

static inline JobTeam *fake_lender_borrow(JobLender *lender, size_t work_ns) {
    (void)work_ns;
    FakeLender *fake = CONTAINER_OF(lender, FakeLender, lender);
    fake->team = (JobTeam){2 + fake->loans++ % 3, 1, fake_team_run, fake_team_give_back};
    return &fake->team;
}

static inline FakeLender fake_lender(void) {
    return (FakeLender){.lender.borrow = fake_lender_borrow};
}
