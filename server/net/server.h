// The running server: one thread that accepts connections, and workers that do everything else.
#pragma once

#include "net/ops/log.h"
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
    uint16_t agones_port;                        // of its sidecar, or 0
    int64_t message_timeout_ns, keep_alive_ns, drain_linger_ns;
} ServerSettings;

typedef struct Server Server;

// Starts the workers and listens. NULL on failure.
Server *server_start(const ServerSettings *settings, Error *error);
// Where it really listens.
Peer server_address(const Server *server);
Peer server_http_address(const Server *server);

// Accepts connections until SIGINT, SIGTERM, SIGHUP or the end of draining.
void server_run(Server *server);
// Closes every connection, finishes the calls that it has received, and frees everything.
void server_stop(Server *server);
