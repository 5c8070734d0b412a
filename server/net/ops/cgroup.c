// libuv is of no use here. It never looks at the groups above the process's own, where a service
// manager often sets the limit, and by version it ignores the CPU quota or misreads it.
#include "net/ops/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Gives the first or second number in a file. 0 if it is missing, or says that there is no limit:
// "max" in version 2, and -1 in version 1.
static uint64_t read_number(const char *folder, const char *name, int index) {
    char path[2 * PATH_MAX], words[2][24] = {"", ""};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int count = fscanf(file, "%23s %23s", words[0], words[1]);
    fclose(file);
    long long number = index < count ? strtoll(words[index], NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : 0;
}

static void tighten(uint64_t *limit, uint64_t value) {
    if (value > 0 && value < *limit)
        *limit = value;
}

static uint64_t cores_of(uint64_t quota, uint64_t period) {
    return period > 0 ? (quota + period - 1) / period : 0;
}

// The two versions name their files differently, so a group has only those of its own.
static void read_group(const char *folder, CgroupLimits *limits) {
    tighten(&limits->memory_bytes, read_number(folder, "memory.max", 0));
    tighten(&limits->memory_bytes, read_number(folder, "memory.high", 0));
    tighten(&limits->memory_bytes, read_number(folder, "memory.limit_in_bytes", 0));
    tighten(&limits->cores,
            cores_of(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1)));
    tighten(&limits->cores, cores_of(read_number(folder, "cpu.cfs_quota_us", 0),
                                     read_number(folder, "cpu.cfs_period_us", 0)));
}

// Goes down from the hierarchy's root to the group. A container may be told the group's whole path
// while its own part is mounted as the root, so names that are not there are passed over.
static void read_hierarchy(const char *mount, const char *name, const char *group,
                           CgroupLimits *limits) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", mount, name);
    read_group(folder, limits);
    for (int size; *group == '/' && (size = (int)strcspn(++group, "/\n")) > 0; group += size) {
        size_t end = strlen(folder);
        snprintf(folder + end, sizeof folder - end, "/%.*s", size, group);
        if (access(folder, F_OK) == 0)
            read_group(folder, limits);
        else
            folder[end] = '\0';
    }
}

// A line is "ID:CONTROLLERS:GROUP". Version 2 names no controller. A hierarchy of version 1 is
// mounted under its list of controllers, or under the name of each.
static void read_membership(char *line, const char *mount, CgroupLimits *limits) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return;
    read_hierarchy(mount, controllers, line, limits);
    if (strchr(controllers, ','))
        while (controllers)
            read_hierarchy(mount, strsep(&controllers, ","), line, limits);
}

CgroupLimits cgroup_read_limits(const char *membership, const char *mount) {
    CgroupLimits limits = {UINT64_MAX, UINT64_MAX};
    FILE *file = fopen(membership, "re");
    if (!file)
        return limits;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
        read_membership(line, mount, &limits);
    fclose(file);
    return limits;
}
