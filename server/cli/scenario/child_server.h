// A server for this process alone: a child on a free loopback port, which ends when its parent
// does. It records to a temporary folder, and removes that as it ends.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct ChildServer {
    pid_t pid;
    char address[64];
} ChildServer;

// Forks, so call it before any thread starts. Call child_server_stop after a failure too.
// `rules` is the server's default, or 0 for the newest.
bool child_server_start(ChildServer *server, uint64_t rules, Error *error);
// Returns false if the server did not exit cleanly. Accepts a zeroed ChildServer.
bool child_server_stop(ChildServer *server);
