// The running server: one thread that accepts connections, and workers that do everything else.
#pragma once

#include "net/server_state.h"

typedef struct Server Server;

// Starts the workers and listens. NULL on failure.
Server *server_start(const ServerSettings *settings, Error *error);
// The bound addresses, with the port that the system chose for port 0.
Peer server_address(const Server *server);
Peer server_http_address(const Server *server);

// Accepts connections until SIGINT, SIGTERM, SIGHUP or the end of draining.
void server_run(Server *server);
// Closes every connection, finishes the calls that it has received, and frees everything.
void server_stop(Server *server);
