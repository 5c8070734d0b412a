// The calls that a room has deferred: timers, and calls that wait for a tick.
#pragma once

#include "sim/waiting.h"

typedef struct Timer {
    Command *set;     // the timer.set that made it
    uint64_t started; // the tick after which it was set
    uint64_t fired;   // how many times so far
    uint64_t set_hash;
} Timer;

// A zeroed one is empty. Changes are all or nothing, and retain the commands that they keep.
typedef struct Schedule {
    ARRAY(Timer) timers; // by name
    WaitingCalls waiting;
    uint64_t hash; // of the timers
} Schedule;

// Copies into an empty schedule. False if memory runs out.
bool schedule_copy(Schedule *copy, const Schedule *schedule, Heap *heap);
void schedule_free(Schedule *schedule);

// Replaces a timer of the same name. Fills in `set_hash`.
bool schedule_set_timer(Schedule *schedule, Heap *heap, Timer timer, double rate, Error *error);
void schedule_remove_timer(Schedule *schedule, const char *name);

// Whether the timer fires just before that tick.
bool timer_is_due(const Timer *timer, uint64_t tick, double rate);
// Whether it has fired as often as it was set to.
bool timer_is_spent(const Timer *timer);
// Drops the calls that ran before a finished tick, and counts the timers that fired.
void schedule_advance(Schedule *schedule, uint64_t tick, double rate);
