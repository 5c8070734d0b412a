#include "net/ops/machine.h"

#include "net/ops/cgroup.h"

#include <sched.h>
#include <sys/resource.h>
#include <uv.h>

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static CgroupLimits own_limits(void) {
    return cgroup_read_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

size_t machine_core_count(size_t at_most) {
    cpu_set_t allowed;
    // This fails only on a machine that has more cores than the set can hold.
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        at_most = least(at_most, (uint64_t)CPU_COUNT(&allowed));
    return least(at_most, own_limits().cores);
}

uint64_t machine_memory_bytes(void) {
    return least(uv_get_total_memory(), own_limits().memory_bytes);
}

void machine_raise_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}
