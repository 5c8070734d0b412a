// How much of the machine this process may use.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The cores that it may run on, or fewer if it has a CPU quota.
size_t machine_core_count(size_t at_most);
// The machine's memory, or less if a container or a service manager has set a limit.
uint64_t machine_memory_bytes(void);
// The usual soft limit, 1,024, is far below the connections that we allow.
void machine_raise_file_limit(void);
