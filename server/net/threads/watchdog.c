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
static bool watch(Watchdog *watchdog, int64_t *seen_cpu_ns) {
    uint64_t seen = 0;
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
            *seen_cpu_ns = cpu_ns;
        } else if (cpu_ns - *seen_cpu_ns >= watchdog->slow_ns &&
                   atomic_compare_exchange_strong(&watchdog->counter, &counter, seen + 1)) {
            return true;
        }
        uv_sleep(POLL_MS);
    }
    return false;
}

static LoopOutcome run_loop(Watchdog *watchdog) {
    watchdog->loop_thread_id = gettid();
    pthread_getcpuclockid(pthread_self(), &watchdog->loop_clock);
    watchdog->has_standby = false;
    return watchdog->run_loop(watchdog->context);
}

static bool take_over(Watchdog *watchdog) {
    int64_t cpu_ns = 0;
    if (!watch(watchdog, &cpu_ns))
        return false;
    watchdog->on_takeover(watchdog->context, watchdog->loop_thread_id, cpu_ns);
    return true;
}

// A thread's life: it has the loop, is a spare, stands by, and has the loop again.
static void *serve(Watchdog *watchdog, bool has_loop) {
    for (; has_loop || take_over(watchdog); has_loop = false) {
        LoopOutcome outcome = run_loop(watchdog);
        if (outcome == LOOP_ENDED) {
            atomic_store(&watchdog->is_stopping, true);
            uv_sem_post(&watchdog->standby_wakeup);
        }
        if (outcome != LOOP_LOST)
            break;
        atomic_fetch_add(&watchdog->spare_count, 1);
        uv_sem_wait(&watchdog->spare_wakeup);
    }
    // Each thread that stops wakes one spare, which stops and wakes the next.
    if (atomic_load(&watchdog->is_stopping))
        uv_sem_post(&watchdog->spare_wakeup);
    // Each joins the one that ended before it, and watchdog_join the last. A detached thread might
    // still be in OpenSSL's destructors when the process exits.
    pthread_t earlier = atomic_exchange(&watchdog->last_ended, pthread_self());
    if (earlier)
        pthread_join(earlier, NULL);
    if (atomic_fetch_sub(&watchdog->thread_count, 1) == 1)
        uv_sem_post(&watchdog->all_ended);
    return NULL;
}

static void *serve_first(void *watchdog) {
    return serve(watchdog, true);
}

static void *serve_later(void *watchdog) {
    return serve(watchdog, false);
}

static int start_thread(Watchdog *watchdog, void *(*start)(void *)) {
    pthread_t thread;
    atomic_fetch_add(&watchdog->thread_count, 1);
    int status = pthread_create(&thread, NULL, start, watchdog);
    if (status != 0)
        atomic_fetch_sub(&watchdog->thread_count, 1);
    return uv_translate_sys_error(status);
}

int watchdog_start(Watchdog *watchdog) {
    int status = uv_sem_init(&watchdog->standby_wakeup, 0);
    if (status == 0)
        status = uv_sem_init(&watchdog->spare_wakeup, 0);
    if (status == 0)
        status = uv_sem_init(&watchdog->all_ended, 0);
    return status != 0 ? status : start_thread(watchdog, serve_first);
}

void watchdog_join(Watchdog *watchdog) {
    uv_sem_wait(&watchdog->all_ended);
    pthread_join(atomic_load(&watchdog->last_ended), NULL);
    uv_sem_destroy(&watchdog->standby_wakeup);
    uv_sem_destroy(&watchdog->spare_wakeup);
    uv_sem_destroy(&watchdog->all_ended);
}

// If the system has no thread to give, slow work holds up the loop until it has one.
static bool find_standby(Watchdog *watchdog) {
    if (atomic_load(&watchdog->spare_count) == 0)
        return start_thread(watchdog, serve_later) == 0;
    atomic_fetch_sub(&watchdog->spare_count, 1);
    uv_sem_post(&watchdog->spare_wakeup);
    return true;
}

uint64_t watchdog_enter(Watchdog *watchdog) {
    watchdog->has_standby = watchdog->has_standby || find_standby(watchdog);
    uint64_t ticket = atomic_fetch_add(&watchdog->counter, 1) + 1;
    if (atomic_load(&watchdog->is_asleep) && atomic_exchange(&watchdog->is_asleep, false))
        uv_sem_post(&watchdog->standby_wakeup);
    return ticket;
}

bool watchdog_leave(Watchdog *watchdog, uint64_t ticket) {
    return atomic_compare_exchange_strong(&watchdog->counter, &ticket, ticket + 1);
}
