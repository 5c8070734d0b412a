#include "net/ops/machine.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static uint64_t limit_bytes(void) {
    return cgroup_memory_limit_bytes("membership", ".");
}

TEST(the_tightest_control_group_sets_the_memory_limit) {
    char folder[] = "cgroup-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    assert_true(mkdir("slice", 0700) == 0 && mkdir("slice/unit", 0700) == 0);
    assert_int_equal(limit_bytes(), UINT64_MAX);

    put("membership", "4:memory:/elsewhere\n0::/slice/unit\n");
    put("slice/unit/memory.max", "max\n");
    assert_int_equal(limit_bytes(), UINT64_MAX);
    put("slice/unit/memory.max", "8589934592\n");
    assert_int_equal(limit_bytes(), UINT64_C(8589934592));
    put("slice/memory.max", "5000\n");
    assert_int_equal(limit_bytes(), 5000);

    // A container sees its own group as the root.
    put("membership", "0::/\n");
    put("memory.max", "7000\n");
    assert_int_equal(limit_bytes(), 7000);

    const char *made[] = {"slice/unit/memory.max",
                          "slice/unit",
                          "slice/memory.max",
                          "slice",
                          "memory.max",
                          "membership"};
    for (size_t i = 0; i < sizeof made / sizeof *made; i++)
        assert_int_equal(remove(made[i]), 0);
    assert_true(chdir("..") == 0 && rmdir(folder) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_control_group_sets_the_memory_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
