// The limits that control groups, of version 1 or 2, put on this process.
#pragma once

#include <stdint.h>

// UINT64_MAX where there is none.
typedef struct CgroupLimits {
    uint64_t memory_bytes;
    uint64_t cores; // the CPU quota, rounded up
} CgroupLimits;

// Gives the tightest limits of the process's groups and those above them. `membership` is a file
// like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
CgroupLimits cgroup_read_limits(const char *membership, const char *mount);
