// All that happens to a server under one seed: its settings, who acts when, and what goes wrong.
#pragma once

#include "simulation/client.h"

typedef struct Story {
    uint64_t seed;
    bool prints; // every message
    Tally *tally;
} Story;

// For trial_passes. The context is a Story.
void story_run(void *context);
