// Makes chosen allocations fail. It stands in for malloc itself, so it reaches those of msgpack-c,
// zstd, OpenSSL and the C library as well as the Heap's.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct AllocFaults {
    bool applies; // just now, because the server is running rather than the test
    // Allocations while it applies are numbered from 1, and those in this range fail.
    size_t allocations, first_failing, last_failing;
    size_t failures;
} AllocFaults;

extern AllocFaults alloc_faults;

// How many of the server's allocations have not been freed.
size_t alloc_live_blocks(void);

#define WITH_ALLOC_FAULTS(applies_meanwhile, statement)                                            \
    do {                                                                                           \
        bool applied_before = alloc_faults.applies;                                                \
        alloc_faults.applies = (applies_meanwhile);                                                \
        statement;                                                                                 \
        alloc_faults.applies = applied_before;                                                     \
    } while (0)

#define AS_SERVER(statement) WITH_ALLOC_FAULTS(true, statement)
#define AS_TEST(statement) WITH_ALLOC_FAULTS(false, statement)
