// Wakes a loop at an absolute time. libuv's own timers count in milliseconds, which would make
// ticks up to one late, so on Linux this is a timerfd.
#pragma once

#include <uv.h>

typedef struct Alarm {
#ifdef __linux__
    uv_poll_t handle;
    int fd;
    int64_t deadline_ns;
#else
    uv_timer_t handle;
#endif
} Alarm;

// Gives 0 or libuv's error.
int alarm_init(Alarm *alarm, uv_loop_t *loop);
// Both times are of CLOCK_MONOTONIC, and the deadline is the later. It may be TIME_NEVER.
void alarm_set(Alarm *alarm, int64_t deadline_ns, int64_t now_ns);
void alarm_close(Alarm *alarm);
