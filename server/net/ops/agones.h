// Reports to the sidecar that Agones runs beside each game server: ready, health, the number of
// rooms, and shutdown. It has a thread of its own, so a late or slow sidecar delays no client.
#pragma once

#include "rpc/server_core.h"

#include <uv.h>

// Posted to each worker, which shows that it is not stuck by handling it.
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

// Call it once the workers run. `port` is the sidecar's, on loopback.
bool agones_start(Agones *agones, ServerCore *core, uint16_t port, Error *error);
// Reports the shutdown, if agones_start ran. The struct holds the heartbeats, so it must outlive
// the delivery of the core's last message.
void agones_stop(Agones *agones);
