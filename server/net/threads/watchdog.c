#include "net/threads/watchdog.h"

#include "room/host.h"

#include <unistd.h>

enum {
    POLL_MS = 2,
};

int64_t cpu_time_ns(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

// An idle server has no wakeups. The next piece ends the sleep.
static void sleep_while_idle(Watchdog *watchdog, uint64_t counter) {
    atomic_store(&watchdog->is_asleep, true);
    if (atomic_load(&watchdog->counter) == counter)
        uv_sem_wait(&watchdog->standby_wakeup);
    atomic_store(&watchdog->is_asleep, false);
}

// True if this thread has won the loop. It goes by CPU time, because a quick piece that the system
// has merely preempted gains nothing from being moved.
static bool watch(Watchdog *watchdog) {
    uint64_t seen = 0;
    int64_t seen_cpu_ns = 0;
    while (!atomic_load(&watchdog->is_stopping)) {
        uint64_t counter = atomic_load(&watchdog->counter);
        bool is_in_piece = counter % 2 == 1;
        if (counter == seen && !is_in_piece) {
            sleep_while_idle(watchdog, counter);
            continue;
        }
        int64_t cpu_ns = is_in_piece ? cpu_time_ns(watchdog->loop_clock) : 0;
        if (counter != seen) {
            seen = counter;
            seen_cpu_ns = cpu_ns;
        } else if (cpu_ns - seen_cpu_ns >= watchdog->slow_ns &&
                   atomic_compare_exchange_strong(&watchdog->counter, &counter, seen + 1)) {
            return true;
        }
        uv_sleep(POLL_MS);
    }
    return false;
}

static void *run_loop(void *context) {
    Watchdog *watchdog = context;
    watchdog->loop_thread = pthread_self();
    watchdog->loop_thread_id = gettid();
    pthread_getcpuclockid(pthread_self(), &watchdog->loop_clock);
    watchdog->has_standby = false;
    if (!watchdog->run_loop(watchdog->context)) {
        pthread_detach(pthread_self());
        return NULL;
    }
    atomic_store(&watchdog->is_stopping, true);
    uv_sem_post(&watchdog->standby_wakeup);
    if (watchdog->has_standby)
        pthread_join(watchdog->standby, NULL);
    watchdog->has_standby = false;
    uv_sem_post(&watchdog->ended);
    return NULL;
}

static void *stand_by(void *context) {
    Watchdog *watchdog = context;
    if (!watch(watchdog))
        return NULL;
    watchdog->on_takeover(watchdog->context, watchdog->loop_thread_id);
    return run_loop(watchdog);
}

int watchdog_start(Watchdog *watchdog) {
    int status = uv_sem_init(&watchdog->standby_wakeup, 0);
    if (status == 0)
        status = uv_sem_init(&watchdog->ended, 0);
    pthread_t thread; // it notes its own name, as its successors do
    return status != 0 ? status : -pthread_create(&thread, NULL, run_loop, watchdog);
}

void watchdog_join(Watchdog *watchdog) {
    uv_sem_wait(&watchdog->ended);
    pthread_join(watchdog->loop_thread, NULL);
    uv_sem_destroy(&watchdog->standby_wakeup);
    uv_sem_destroy(&watchdog->ended);
}

uint64_t watchdog_enter(Watchdog *watchdog) {
    // If the system has no thread to give, slow work holds up the loop until it has one.
    if (!watchdog->has_standby)
        watchdog->has_standby = pthread_create(&watchdog->standby, NULL, stand_by, watchdog) == 0;
    uint64_t ticket = atomic_fetch_add(&watchdog->counter, 1) + 1;
    if (atomic_load(&watchdog->is_asleep) && atomic_exchange(&watchdog->is_asleep, false))
        uv_sem_post(&watchdog->standby_wakeup);
    return ticket;
}

bool watchdog_leave(Watchdog *watchdog, uint64_t ticket) {
    return atomic_compare_exchange_strong(&watchdog->counter, &ticket, ticket + 1);
}
