// Reports to the sidecar that Agones runs beside each game server: ready, health, the number of
// rooms, and shutdown. It has a thread of its own, so a late or slow sidecar delays no client.
#pragma once

#include "rpc/server_core.h"

#include <uv.h>

// A message whose opening shows that a worker is not stuck.
typedef struct Heartbeat {
    Message message;
    atomic_bool is_pending;
} Heartbeat;

typedef struct RoomCounter {
    uint64_t count, capacity;
} RoomCounter;

typedef struct Agones {
    ServerCore *core; // NULL unless it has started
    uint16_t port;
    uv_thread_t thread;
    atomic_bool is_stopping;
    Heartbeat heartbeats[CORE_MAX_SHARDS];

    // The rest belongs to the thread.
    bool is_ready;
    RoomCounter reported;
    int64_t next_health_ns, next_counter_ns, next_warning_ns;
} Agones;

// Once the workers run. The sidecar is on that port of loopback.
bool agones_start(Agones *agones, ServerCore *core, uint16_t port, Error *error);
// Reports the shutdown, if it was started. Keep it until the core's last message has been opened.
void agones_stop(Agones *agones);
