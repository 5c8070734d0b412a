// How much of the machine this process may use.
#pragma once

#include <stddef.h>
#include <stdint.h>

size_t machine_core_count(size_t at_most);
// The machine's memory, or less if a container or a service manager has set a limit.
uint64_t machine_memory_bytes(void);
// The usual soft limit, 1,024, is far below the connections that we allow.
void machine_raise_file_limit(void);

// The least `memory.max` of a version 2 control group and those above it, or UINT64_MAX.
// `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
uint64_t cgroup_memory_limit_bytes(const char *membership, const char *mount);
