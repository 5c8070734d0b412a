// A listening socket, which deals its connections out to the workers. It accepts for itself,
// because libuv drops clients without a word when file descriptors run out.
#pragma once

#include "net/transport/connection.h"

typedef struct Acceptor {
    ServerState *shared;
    Worker *workers;
    const Protocol *protocol;
    Peer address;
    bool is_open;
    int fd;
    int spare_fd; // given up for a moment, to tell a client that there are no more
    uv_poll_t poll;
    size_t accepted;
    int64_t next_log_ns;
} Acceptor;

// The first three fields must be set.
bool acceptor_open(Acceptor *acceptor, uv_loop_t *loop, const char *address, Error *error);
// Takes one that never opened.
void acceptor_close(Acceptor *acceptor);
