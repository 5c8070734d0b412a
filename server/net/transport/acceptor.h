// A listening socket, which assigns its connections to the workers in turn. It calls accept()
// itself, because libuv drops clients silently when file descriptors run out.
#pragma once

#include "net/transport/connection.h"

typedef struct Acceptor {
    ServerState *shared;
    Worker *workers;
    const Protocol *protocol;
    Peer address;
    bool is_open;
    int fd;
    int spare_fd; // closed when descriptors run out, so that a client can be told of it
    uv_poll_t poll;
    size_t accepted;
    int64_t next_log_ns;
} Acceptor;

// The caller sets `shared`, `workers` and `protocol` first.
bool acceptor_open(Acceptor *acceptor, uv_loop_t *loop, const char *address, Error *error);
// Does nothing to an acceptor that never opened.
void acceptor_close(Acceptor *acceptor);
