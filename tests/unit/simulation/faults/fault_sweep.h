// Repeats a trial with its first allocation or disk operation failing, then its second, and so on,
// until one has gone by untroubled. Each fails alone, and then with all that follow it, though of
// the allocations only every fourth does that.
#pragma once

#include "simulation/harness.h"

typedef enum Resource {
    RESOURCE_MEMORY,
    RESOURCE_DISK,
} Resource;

// What a trial is given. It has a copy of the harness, as a child process has.
typedef struct Attempt {
    Harness *harness;
    const void *subject;
    Resource resource;
    size_t nth; // 0 in the first, where nothing fails, and the others' expectations are noted
    bool lasts;
    bool *is_reached;
} Attempt;

// The trial calls these around the part that is swept.
void attempt_begin(const Attempt *attempt);
void attempt_end(const Attempt *attempt);

// `trial` is for subprocess_passes, with an Attempt. Returns how many failures it tried, and adds
// how many went wrong to `wrong`.
size_t sweep(Attempt attempt, void (*trial)(void *context), const char *name, size_t *wrong);
