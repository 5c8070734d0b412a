// Keeps an event loop running while one piece of work on it turns out to be slow.
//
// Nobody can tell beforehand what a tick or a query will cost, and nothing can interrupt one. So
// the work stays where it is, and the loop moves: a standby thread watches the loop's thread, and
// when one piece has used too much CPU time, it takes the loop over. The old thread finishes its
// piece, and is then a spare from which a later standby is taken. Ordinary work pays two atomic
// operations, and no code has to count its steps.
//
// A counter decides who has the loop. It is odd during a piece, and whichever of the two threads
// makes it even again goes on. libuv does not mind, as pieces run outside uv_run.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <uv.h>

typedef enum LoopOutcome {
    LOOP_ENDED,
    LOOP_LOST,    // as watchdog_leave said. The thread can stand by in its turn
    LOOP_DEMOTED, // the same, but its priority was lowered, which only root can undo
} LoopOutcome;

// Runs the loop on this thread.
typedef LoopOutcome LoopRunner(void *context);
// Runs first on a thread that has taken over. It gets the system's id of the one before, and the
// CPU time that this had used when its piece was first seen.
typedef void TakeoverHandler(void *context, pid_t old_thread, int64_t cpu_ns);

typedef struct Watchdog {
    // Set these, and zero the rest.
    LoopRunner *run_loop;
    TakeoverHandler *on_takeover;
    void *context;
    int64_t slow_ns;

    _Atomic uint64_t counter;
    atomic_size_t thread_count, spare_count;
    atomic_bool is_asleep; // the standby
    atomic_bool is_stopping;
    _Atomic pthread_t last_ended; // not yet joined, or 0
    uv_sem_t standby_wakeup, spare_wakeup, all_ended;

    // For the thread that has the loop.
    pid_t loop_thread_id;
    clockid_t loop_clock;
    bool has_standby;
} Watchdog;

// Starts the loop on a new thread. Gives 0 or libuv's error.
int watchdog_start(Watchdog *watchdog);
// Waits for the loop to end, and for the pieces that lost it.
void watchdog_join(Watchdog *watchdog);

// The loop's thread calls these around each piece. If the second is false, the thread has lost the
// loop, and may touch nothing of it but from the outside.
uint64_t watchdog_enter(Watchdog *watchdog);
bool watchdog_leave(Watchdog *watchdog, uint64_t ticket);

// The CPU time that a thread has used. `clock` is its own, or CLOCK_THREAD_CPUTIME_ID.
int64_t cpu_time_ns(clockid_t clock);

static inline int64_t thread_cpu_ns(void) {
    return cpu_time_ns(CLOCK_THREAD_CPUTIME_ID);
}
