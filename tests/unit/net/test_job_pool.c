#include "net/threads/job_pool.h"
#include "support/check.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    WORKERS = 4,
    LONG_TICK_NS = 100000000,
    ITEMS = 1000,
};

static JobPool *pool_with_idle(size_t idle_count) {
    JobPool *pool = job_pool_create(WORKERS);
    assert_non_null(pool);
    for (size_t i = 0; i < idle_count; i++)
        job_pool_set_idle(pool, i, true);
    return pool;
}

static JobTeam *borrow(JobPool *pool, size_t work_ns) {
    JobLender *lender = job_pool_lender(pool);
    return lender->borrow(lender, work_ns);
}

TEST(only_idle_workers_are_lent_and_only_to_one_long_tick) {
    JobPool *pool = pool_with_idle(0);
    assert_null(borrow(pool, LONG_TICK_NS));
    job_pool_set_idle(pool, 1, true);
    job_pool_set_idle(pool, 3, true);
    assert_null(borrow(pool, 100000));
    JobTeam *team = borrow(pool, LONG_TICK_NS);
    assert_int_equal(team->thread_count, 3);
    assert_null(borrow(pool, LONG_TICK_NS));
    team->give_back(team);
    job_pool_set_idle(pool, 1, false);
    team = borrow(pool, LONG_TICK_NS);
    assert_int_equal(team->thread_count, 2);
    team->give_back(team);
    job_pool_destroy(pool);
}

static void count_range(void *context, size_t first, size_t end) {
    uint32_t *counts = context;
    for (size_t i = first; i < end; i++)
        counts[i]++;
}

TEST(every_item_runs_once_while_workers_wake_and_sleep) {
    JobPool *pool = pool_with_idle(WORKERS - 1);
    uint32_t counts[ITEMS] = {0};
    uint32_t rounds = 0;
    for (uint32_t loan = 0; loan < 50; loan++) {
        job_pool_set_idle(pool, 0, true);
        JobTeam *team = borrow(pool, LONG_TICK_NS);
        for (uint32_t job = 0; job < 40; job++, rounds++) {
            job_pool_set_idle(pool, rounds % (WORKERS - 1), rounds % 7 != 0);
            jobs_run(team, 0, ITEMS, (size_t)2 * job, count_range, counts);
        }
        team->give_back(team);
    }
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(counts[i], rounds);
    job_pool_destroy(pool);
}

typedef struct Meeting {
    pthread_t borrower;
    atomic_uint helped;
} Meeting;

static void count_help(void *context, uint32_t block) {
    (void)block;
    Meeting *meeting = context;
    if (pthread_equal(pthread_self(), meeting->borrower))
        sched_yield();
    else
        meeting->helped++;
}

TEST(a_helper_works_only_while_its_worker_is_idle) {
    JobPool *pool = pool_with_idle(1);
    Meeting meeting = {.borrower = pthread_self()};
    JobTeam *team = borrow(pool, LONG_TICK_NS);
    while (meeting.helped == 0)
        team->run(team, 8, count_help, &meeting);
    job_pool_set_idle(pool, 0, false);
    meeting.helped = 0;
    for (int i = 0; i < 100; i++)
        team->run(team, 8, count_help, &meeting);
    assert_int_equal(meeting.helped, 0);
    team->give_back(team);
    job_pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_idle_workers_are_lent_and_only_to_one_long_tick),
        cmocka_unit_test(every_item_runs_once_while_workers_wake_and_sleep),
        cmocka_unit_test(a_helper_works_only_while_its_worker_is_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
