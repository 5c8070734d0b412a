// Has the kernel end a connection whose peer has vanished, and no other.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct KeepAlive {
    int timeout_ms; // the silence after which the peer counts as gone; 0 if it could not be set
    bool is_suspended;
    int64_t next_update_ns;
} KeepAlive;

// Both return false, with errno set, if a socket option fails.
// The peer is probed after `quiet_ns` of silence, and given up ten seconds later.
bool keep_alive_start(KeepAlive *keep_alive, int fd, int64_t quiet_ns);
// Call it at least once a second.
bool keep_alive_update(KeepAlive *keep_alive, int fd, int64_t now_ns);
