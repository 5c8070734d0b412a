// The calls that wait for a tick. They run by `at`, then by `order`, then by arrival.
#pragma once

#include "sim/commands/command.h"

typedef struct WaitingCall {
    uint64_t at;
    int64_t order;
    uint64_t arrival; // only its order counts, so it is not state
    Command *command; // retained
} WaitingCall;

typedef ARRAY(WaitingCall) WaitingCallArray;

// A zeroed one is empty.
typedef struct WaitingCalls {
    WaitingCallArray all; // a binary min-heap
    WaitingCallArray due; // those of the tick that is running, in order; empty between ticks
    uint64_t arrivals;
} WaitingCalls;

// Copies into an empty queue. False if memory runs out.
bool waiting_copy(WaitingCalls *copy, const WaitingCalls *waiting, Heap *heap);
void waiting_free(WaitingCalls *waiting);

// Retains the command. `now` is the last finished tick. A failure changes nothing.
bool waiting_add(WaitingCalls *waiting, Heap *heap, Command *command, uint64_t now, Error *error);
// Drops the calls of that order, or all if it is NULL. Only between ticks.
void waiting_clear(WaitingCalls *waiting, Heap *heap, const int64_t *order);
// Drops the calls that were added since `arrivals` had that value. None of them may be due.
void waiting_roll_back(WaitingCalls *waiting, uint64_t arrivals);
// Puts `all` in running order, which is a valid heap too.
void waiting_sort(WaitingCalls *waiting);

// Moves the calls of `tick` to `due`; false if memory runs out. Either way, follow it with one of
// the two functions below.
bool waiting_take_due(WaitingCalls *waiting, Heap *heap, uint64_t tick);
// After a tick that has finished.
void waiting_release_due(WaitingCalls *waiting);
// After a tick that has failed. It needs no memory.
void waiting_put_back_due(WaitingCalls *waiting);
