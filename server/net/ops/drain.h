// Stops a loop once a draining core has finished its work. SIGUSR1 starts the draining.
#pragma once

#include "rpc/server_core.h"

#include <uv.h>

typedef struct DrainWatch {
    ServerCore *core;
    int64_t linger_ns; // how long clients may stay after the work, to read their last answers
    int64_t last_busy_ns;
    uv_signal_t signal;
    uv_async_t async;
    uv_timer_t timer;
} DrainWatch;

// Call it before any shard runs. Returns 0 or a libuv error. loop_dispose ends the watch.
int drain_watch_start(DrainWatch *watch, uv_loop_t *loop, ServerCore *core, int64_t linger_ns);
