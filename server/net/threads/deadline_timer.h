// Wakes a loop at an absolute time. libuv's own timers count in milliseconds, which would make
// ticks up to one late, so this is a timerfd.
#pragma once

#include <uv.h>

typedef struct DeadlineTimer {
    uv_poll_t handle;
    int fd;
    int64_t deadline_ns;
} DeadlineTimer;

// Gives 0 or libuv's error.
int deadline_timer_init(DeadlineTimer *timer, uv_loop_t *loop);
// The deadline is of CLOCK_MONOTONIC, and may be TIME_NEVER.
void deadline_timer_set(DeadlineTimer *timer, int64_t deadline_ns);
void deadline_timer_close(DeadlineTimer *timer);
