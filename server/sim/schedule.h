// The calls that a room has deferred: timers, and calls that wait for a tick.
#pragma once

#include "sim/waiting.h"

typedef struct Timer {
    Command *set;     // the timer.set that made it
    uint64_t started; // the tick after which it was set
    uint64_t fired;   // how many times so far
    uint64_t set_hash;
} Timer;

typedef struct TimerEdit {
    Timer timer; // a removed one keeps its command
    bool was_added;
} TimerEdit;

// A zeroed one is empty. Changes are all or nothing, and retain the commands that they keep.
typedef struct Schedule {
    ARRAY(Timer) timers; // by name
    WaitingCalls waiting;
    uint64_t hash;             // of the timers
    ARRAY(TimerEdit) undo_log; // since the last commit
} Schedule;

// Copies into an empty schedule. False if memory runs out.
bool schedule_copy(Schedule *copy, const Schedule *schedule, Heap *heap);
void schedule_free(Schedule *schedule);

// Replaces a timer of the same name. Fills in `set_hash`.
bool schedule_set_timer(Schedule *schedule, Heap *heap, Timer timer, double rate, Error *error);
// Fails only if memory runs out.
bool schedule_remove_timer(Schedule *schedule, Heap *heap, const char *name, Error *error);
// The place of the first timer whose name comes after that one.
size_t schedule_timer_after(const Schedule *schedule, const char *name);

typedef struct ScheduleSavepoint {
    size_t timer_edits;
    uint64_t arrivals;
} ScheduleSavepoint;

ScheduleSavepoint schedule_savepoint(const Schedule *schedule);
// Undoes the changes to timers, and drops the calls that have arrived, since then. Cannot fail.
void schedule_roll_back(Schedule *schedule, ScheduleSavepoint savepoint);
// Every series of changes to timers must end with it.
void schedule_commit(Schedule *schedule);

// Whether the timer fires just before that tick.
bool timer_is_due(const Timer *timer, uint64_t tick, double rate);
// Whether it has fired as often as it was set to.
bool timer_is_spent(const Timer *timer);
// Drops the calls that ran before a finished tick, and counts the timers that fired.
void schedule_advance(Schedule *schedule, uint64_t tick, double rate);
