#include "net/threads/deadline_timer.h"

#include "room/tick_clock.h"

#include <sys/timerfd.h>
#include <unistd.h>

static void on_expired(uv_poll_t *handle, int status __attribute__((unused)),
                       int events __attribute__((unused))) {
    DeadlineTimer *timer = handle->data;
    uint64_t expirations;
    if (read(timer->fd, &expirations, sizeof expirations) > 0)
        timer->deadline_ns = TIME_NEVER;
}

int deadline_timer_init(DeadlineTimer *timer, uv_loop_t *loop) {
    *timer = (DeadlineTimer){.handle.data = timer, .deadline_ns = TIME_NEVER};
    timer->fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (timer->fd < 0)
        return uv_translate_sys_error(errno);
    int status = uv_poll_init(loop, &timer->handle, timer->fd);
    return status != 0 ? status : uv_poll_start(&timer->handle, UV_READABLE, on_expired);
}

void deadline_timer_set(DeadlineTimer *timer, int64_t deadline_ns) {
    if (deadline_ns == timer->deadline_ns)
        return;
    timer->deadline_ns = deadline_ns;
    struct itimerspec setting = {0};
    if (deadline_ns != TIME_NEVER)
        setting.it_value =
            (struct timespec){deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    timerfd_settime(timer->fd, TFD_TIMER_ABSTIME, &setting, NULL);
}

void deadline_timer_close(DeadlineTimer *timer) {
    uv_close((uv_handle_t *)&timer->handle, NULL);
    close(timer->fd);
}
