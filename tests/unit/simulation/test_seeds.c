// The whole server, simulated. With no argument it runs the suite's seeds; with SEED it repeats
// that one and prints every message; with FIRST LAST it runs that range.
#include "rpc/methods.h"
#include "simulation/subprocess.h"
#include "simulation/workload.h"
#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SUITE_SEEDS = 30,
};

static const char *program;

static size_t count_failures(Story story, uint64_t last_seed) {
    size_t failures = 0;
    for (; story.seed <= last_seed; story.seed++) {
        if (trial_passes(story_run, &story))
            continue;
        failures++;
        fprintf(stderr, "seed %" PRIu64 " fails; to repeat it: %s %" PRIu64 "\n", story.seed,
                program, story.seed);
    }
    return failures;
}

TEST(the_contract_holds_whatever_happens) {
    Tally *tally = trial_shared_memory(sizeof *tally);
    assert_true(METHOD_COUNT <= METHODS_BOUND);
    assert_int_equal(count_failures((Story){.seed = 1, .tally = tally}, SUITE_SEEDS), 0);
    for (size_t i = 0; i < METHOD_COUNT; i++)
        if (tally->successes[i] == 0)
            fail_msg("no seed has a %s succeed", METHODS[i].name);
    assert_true(tally->refusals && tally->lags && tally->cuts && tally->stopped_jobs);
    assert_true(tally->faults && tally->failed_syncs);
    assert_true(tally->rooms_returned && tally->files_verified && tally->views_audited);
}

static int run_range(uint64_t first, uint64_t last, bool prints) {
    Tally *tally = trial_shared_memory(sizeof *tally);
    size_t failures = count_failures((Story){first, prints, tally}, last);
    size_t successes = 0;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        successes += tally->successes[i];
    printf("%zu of %" PRIu64 " seeds fail\n"
           "%zu results, %zu refusals, %zu lags, %zu clients cut off, %zu steps stopped\n"
           "%zu views audited, %zu rooms reopened, %zu files verified, %zu syncs failed\n",
           failures, last - first + 1, successes, tally->refusals, tally->lags, tally->cuts,
           tally->stopped_jobs, tally->views_audited, tally->rooms_returned, tally->files_verified,
           tally->failed_syncs);
    return failures > 0;
}

static bool read_seed(const char *text, uint64_t *seed) {
    char *end;
    *seed = strtoull(text, &end, 10);
    return end != text && !*end && *seed < UINT64_MAX;
}

int main(int count, char **arguments) {
    program = arguments[0];
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_contract_holds_whatever_happens)};
    if (count == 1)
        return cmocka_run_group_tests(tests, NULL, NULL);
    uint64_t first, last;
    if (count <= 3 && read_seed(arguments[1], &first) && read_seed(arguments[count - 1], &last) &&
        first <= last)
        return run_range(first, last, count == 2);
    fprintf(stderr, "usage: %s [SEED | FIRST LAST]\n", program);
    return 2;
}
