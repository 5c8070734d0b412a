#include "net/ops/machine.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

size_t machine_core_count(size_t at_most) {
#if UV_VERSION_HEX >= 0x012c00
    long count = uv_available_parallelism();
#else
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count < 1 ? 1 : least((size_t)count, at_most);
}

// Gives the rest of the first line that starts so, which lies in `line`, or NULL.
static char *find_line(const char *path, const char *start, char line[PATH_MAX]) {
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    bool found = false;
    while (!found && fgets(line, PATH_MAX, file))
        found = strncmp(line, start, strlen(start)) == 0;
    fclose(file);
    if (!found)
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    return line + strlen(start);
}

static uint64_t own_limit_bytes(const char *mount, const char *group) {
    char path[2 * PATH_MAX], line[PATH_MAX];
    snprintf(path, sizeof path, "%s%s/memory.max", mount, group);
    uint64_t bytes = find_line(path, "", line) ? strtoull(line, NULL, 10) : 0;
    return bytes > 0 ? bytes : UINT64_MAX; // it says "max" for none
}

uint64_t cgroup_memory_limit_bytes(const char *membership, const char *mount) {
    char line[PATH_MAX];
    char *group = find_line(membership, "0::", line);
    uint64_t bytes = own_limit_bytes(mount, "");
    for (char *slash; group && (slash = strrchr(group, '/')); *slash = '\0')
        bytes = least(bytes, own_limit_bytes(mount, group));
    return bytes;
}

uint64_t machine_memory_bytes(void) {
    // Before 1.45 libuv knows only version 1 groups, and it never looks at the groups above.
    uint64_t known_bytes = uv_get_constrained_memory();
    uint64_t bytes = least(uv_get_total_memory(), known_bytes > 0 ? known_bytes : UINT64_MAX);
    return least(bytes, cgroup_memory_limit_bytes("/proc/self/cgroup", "/sys/fs/cgroup"));
}

void machine_raise_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}
