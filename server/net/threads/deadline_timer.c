#include "net/threads/deadline_timer.h"

#include "room/pace.h"

#include <sys/timerfd.h>
#include <unistd.h>

static void ring(uv_poll_t *handle, int status __attribute__((unused)),
                 int events __attribute__((unused))) {
    Alarm *alarm = handle->data;
    uint64_t expirations;
    if (read(alarm->fd, &expirations, sizeof expirations) > 0)
        alarm->deadline_ns = TIME_NEVER;
}

int alarm_init(Alarm *alarm, uv_loop_t *loop) {
    *alarm = (Alarm){.handle.data = alarm, .deadline_ns = TIME_NEVER};
    alarm->fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (alarm->fd < 0)
        return uv_translate_sys_error(errno);
    int status = uv_poll_init(loop, &alarm->handle, alarm->fd);
    return status != 0 ? status : uv_poll_start(&alarm->handle, UV_READABLE, ring);
}

void alarm_set(Alarm *alarm, int64_t deadline_ns) {
    if (deadline_ns == alarm->deadline_ns)
        return;
    alarm->deadline_ns = deadline_ns;
    struct itimerspec setting = {0};
    if (deadline_ns != TIME_NEVER)
        setting.it_value =
            (struct timespec){deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    timerfd_settime(alarm->fd, TFD_TIMER_ABSTIME, &setting, NULL);
}

void alarm_close(Alarm *alarm) {
    uv_close((uv_handle_t *)&alarm->handle, NULL);
    close(alarm->fd);
}
