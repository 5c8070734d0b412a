#include "net/ops/drain.h"

enum {
    POLL_PERIOD_MS = 20,
};

static void check_drained(uv_timer_t *timer) {
    DrainWatch *watch = timer->data;
    const ServerCore *core = watch->core;
    int64_t now_ns = host_now_ns(&core->host);
    // Read before the other counts: with no session left, no room or job can start.
    bool has_clients = atomic_load(&core->session_count) > 0;
    if (atomic_load(&core->room_count) > 0 || atomic_load(&core->job_count) > 0)
        watch->last_busy_ns = now_ns;
    else if (!has_clients || now_ns - watch->last_busy_ns >= watch->linger_ns)
        uv_stop(timer->loop);
}

static void start_polling(uv_async_t *async) {
    DrainWatch *watch = async->data;
    watch->last_busy_ns = host_now_ns(&watch->core->host);
    uv_timer_start(&watch->timer, check_drained, 0, POLL_PERIOD_MS);
}

static void wake(void *async) {
    uv_async_send(async);
}

static void on_signal(uv_signal_t *signal, int number __attribute__((unused))) {
    core_drain(signal->data, "SIGUSR1");
}

int drain_watch_start(DrainWatch *watch, uv_loop_t *loop, ServerCore *core, int64_t linger_ns) {
    *watch = (DrainWatch){.core = core, .linger_ns = linger_ns};
    watch->timer.data = watch->async.data = watch;
    watch->signal.data = core;
    core->drain_wakeup = (Wakeup){&watch->async, wake};
    uv_timer_init(loop, &watch->timer);
    int status = uv_async_init(loop, &watch->async, start_polling);
    if (status == 0)
        status = uv_signal_init(loop, &watch->signal);
    return status != 0 ? status : uv_signal_start(&watch->signal, on_signal, SIGUSR1);
}
