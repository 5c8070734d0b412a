// The whole server, simulated. With no argument it runs the suite's seeds; with SEED it repeats
// that one and prints every message; with FIRST LAST it runs that range.
#include "rpc/methods.h"
#include "simulation/faults/subprocess.h"
#include "simulation/workload.h"
#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SUITE_SEEDS = 30,
};

static const char *program;

static size_t count_failures(Workload workload, uint64_t last_seed) {
    size_t failures = 0;
    for (; workload.seed <= last_seed; workload.seed++) {
        if (subprocess_passes(workload_run, &workload))
            continue;
        failures++;
        fprintf(stderr, "seed %" PRIu64 " fails; to repeat it: %s %" PRIu64 "\n", workload.seed,
                program, workload.seed);
    }
    return failures;
}

TEST(the_contract_holds_whatever_happens) {
    Coverage *coverage = subprocess_shared_memory(sizeof *coverage);
    assert_true(METHOD_COUNT <= METHODS_BOUND);
    assert_int_equal(count_failures((Workload){.seed = 1, .coverage = coverage}, SUITE_SEEDS), 0);
    for (size_t i = 0; i < METHOD_COUNT; i++)
        if (coverage->successes[i] == 0)
            fail_msg("no seed has a %s succeed", METHODS[i].name);
    assert_true(coverage->refusals && coverage->lags && coverage->cuts && coverage->stopped_jobs);
    assert_true(coverage->faults && coverage->failed_syncs && coverage->shares_met);
    assert_true(coverage->rooms_returned && coverage->files_verified && coverage->views_audited);
}

static int run_range(uint64_t first, uint64_t last, bool prints) {
    Coverage *coverage = subprocess_shared_memory(sizeof *coverage);
    size_t failures = count_failures((Workload){first, prints, coverage}, last);
    size_t successes = 0;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        successes += coverage->successes[i];
    printf("%zu of %" PRIu64 " seeds fail\n"
           "%zu results, %zu refusals, %zu lags, %zu clients cut off, %zu steps stopped\n"
           "%zu views audited, %zu rooms reopened, %zu files verified, %zu syncs failed\n"
           "%zu shares met by a greedy client\n",
           failures, last - first + 1, successes, coverage->refusals, coverage->lags,
           coverage->cuts, coverage->stopped_jobs, coverage->views_audited,
           coverage->rooms_returned, coverage->files_verified, coverage->failed_syncs,
           coverage->shares_met);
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
