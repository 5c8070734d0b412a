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

// It forks, so call it before any thread starts. Stop it after a failure too.
// `rules` is its default, or 0 for the newest.
bool child_server_start(ChildServer *server, uint64_t rules, Error *error);
// False if it had crashed, or did not end cleanly. Takes a zeroed one.
bool child_server_stop(ChildServer *server);
