// A waiting call, or a timer's, is refused only when it comes due. So that a scenario which ends
// sooner cannot hide a bad one, a copy of its room is run on until each has had its turn.
#pragma once

#include "codec/output.h"

enum {
    DEFERRED_MAX_TICKS = 216000, // an hour at the usual rate
};

typedef struct DeferredOutcome {
    Output refusals; // an array of the `error` events of the first tick that had any
    size_t refusal_count;
    uint64_t tick;    // of the refusals, or else the last that could have been tried
    bool has_untried; // some call was still not due by then
} DeferredOutcome;

// Calls that have run already, as a timer's may have, do not count. Free `refusals` after a failure
// too.
bool deferred_calls_try(Bytes snapshot, Heap *heap, DeferredOutcome *outcome, Error *error);
