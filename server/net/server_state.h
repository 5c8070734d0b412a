// A server's settings, and the state that all its threads share.
#pragma once

#include "net/ops/log.h"
#include "net/threads/job_pool.h"
#include "room/storage/store_settings.h"
#include "rpc/session/session.h"

typedef struct ServerSettings {
    CoreSettings core;
    LogSettings log;
    StoreSettings store;
    const char *data; // a directory, or NULL
    const char *listen;
    const char *http;                            // or NULL
    bool insecure;                               // listen beyond loopback even without a secret
    const char *allowed_origins, *allowed_hosts; // comma-separated
    uint64_t slow_work_ms; // of CPU time, after which a tick or a call leaves the loop
    uint16_t agones_port;  // of its sidecar, or 0
    int64_t message_timeout_ns, keep_alive_ns, drain_linger_ns;
} ServerSettings;

typedef struct ServerState {
    ServerSettings settings;
    ServerCore core;
    JobPool *job_pool;
    atomic_size_t connection_count;
    _Atomic uint64_t refused_connections;
} ServerState;
