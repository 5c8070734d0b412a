#define _GNU_SOURCE
#include "net/ops/cgroup.h"
#include "support/check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NONE UINT64_MAX

// Makes the file's folders too.
static void put(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char folder[256];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

#define assert_limits(expected_bytes, expected_cores)                                              \
    do {                                                                                           \
        CgroupLimits limits = cgroup_read_limits("membership", ".");                               \
        assert_int_equal(limits.memory_bytes, expected_bytes);                                     \
        assert_int_equal(limits.cores, expected_cores);                                            \
    } while (0)

TEST(the_tightest_version_2_group_sets_each_limit) {
    assert_limits(NONE, NONE);
    put("membership", "0::/slice/a:unit\n");
    put("slice/a:unit/memory.max", "max\n");
    put("slice/a:unit/cpu.max", "max 100000\n");
    put("slice/other/memory.max", "1\n");
    assert_limits(NONE, NONE);
    put("slice/a:unit/memory.max", "8589934592\n");
    put("slice/a:unit/cpu.max", "125000 50000\n");
    assert_limits(UINT64_C(8589934592), 3);
    put("slice/memory.high", "5000\n");
    put("slice/cpu.max", "1000 100000\n");
    assert_limits(5000, 1);
}

TEST(a_container_sees_its_group_as_the_root) {
    put("membership", "0::/\n");
    put("memory.max", "7000\n");
    put("cpu.max", "200000 100000\n");
    assert_limits(7000, 2);
}

TEST(version_1_groups_nest_too) {
    put("membership", "5:cpuset:/\n4:memory:/slice/unit\n3:cpu,cpuacct:/slice/job\n0::/\n");
    put("memory/slice/unit/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/slice/unit/memory.soft_limit_in_bytes", "1\n");
    put("memory/slice/memory.limit_in_bytes", "6000\n");
    put("cpu,cpuacct/slice/job/cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/slice/job/cpu.cfs_period_us", "100000\n");
    assert_limits(6000, NONE);
    put("cpu,cpuacct/slice/job/cpu.cfs_quota_us", "400000\n");
    assert_limits(6000, 4);
}

TEST(a_version_1_container_is_told_a_path_that_it_cannot_see) {
    put("membership", "4:memory:/docker/f00d/unit\n3:cpuacct,cpu:/docker/f00d\n");
    put("memory/memory.limit_in_bytes", "9000\n");
    put("cpu/cpu.cfs_quota_us", "150000\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    assert_limits(9000, 2);
    put("memory/unit/memory.limit_in_bytes", "8000\n");
    assert_limits(8000, 2);
}

static int enter_new_folder(void **folder) {
    *folder = strdup("cgroup-XXXXXX");
    return *folder && mkdtemp(*folder) ? chdir(*folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)),
                        struct FTW *place __attribute__((unused))) {
    return remove(path);
}

static int remove_folder(void **folder) {
    int status = chdir("..") == 0 ? nftw(*folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) : -1;
    free(*folder);
    return status;
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_tightest_version_2_group_sets_each_limit),
        IN_FOLDER(a_container_sees_its_group_as_the_root),
        IN_FOLDER(version_1_groups_nest_too),
        IN_FOLDER(a_version_1_container_is_told_a_path_that_it_cannot_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
