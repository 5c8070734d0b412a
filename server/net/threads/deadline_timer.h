// Wakes a loop at an absolute time. libuv's own timers count in milliseconds, which would make
// ticks up to one late, so this is a timerfd.
#pragma once

#include <uv.h>

typedef struct Alarm {
    uv_poll_t handle;
    int fd;
    int64_t deadline_ns;
} Alarm;

// Gives 0 or libuv's error.
int alarm_init(Alarm *alarm, uv_loop_t *loop);
// The deadline is of CLOCK_MONOTONIC, and may be TIME_NEVER.
void alarm_set(Alarm *alarm, int64_t deadline_ns);
void alarm_close(Alarm *alarm);
