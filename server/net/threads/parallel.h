// Spreads a loop over threads that end with it.
#pragma once

#include <stddef.h>

enum {
    PARALLEL_MAX_THREADS = 64,
};

// Calls `work` once for each index, on up to that many threads, this one among them.
void run_in_parallel(size_t count, size_t thread_count, void (*work)(void *context, size_t index),
                     void *context);
