// All that happens to a server under one seed: its settings, who acts when, and what goes wrong.
#pragma once

#include "simulation/client.h"

typedef struct Workload {
    uint64_t seed;
    bool prints; // every message
    Coverage *coverage;
} Workload;

// For subprocess_passes. The context is a Workload.
void workload_run(void *context);
