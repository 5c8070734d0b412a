// One accepted socket. It moves bytes in bounded amounts and keeps the deadlines; a protocol gives
// them their meaning. Apart from connection_assign, all of this is for its worker's thread.
#pragma once

#include "net/threads/worker.h"
#include "net/transport/keep_alive.h"

enum {
    // A protocol stops filling `write_buffer` once it holds this much.
    CONNECTION_WRITE_BYTES = 64 << 10,
};

typedef struct Protocol {
    // False if memory runs out.
    bool (*start)(Connection *connection);
    void (*receive)(Connection *connection, const char *bytes, size_t size);
    // Adds to `write_buffer` what is next to be sent, and sets `is_output_complete` with the last
    // of it.
    void (*fill_output)(Connection *connection);
    // Whether a request, frame or message has begun and not ended.
    bool (*has_partial_input)(const Connection *connection);
    // Frees what `state` holds; the connection frees the block itself. May be NULL.
    void (*finish)(Connection *connection);
    // Begins a last output which says that the server is stopping. NULL to be closed at once.
    void (*announce_stop)(Connection *connection);
} Protocol;

extern const Protocol MSGPACK_PROTOCOL, HTTP_PROTOCOL, WEBSOCKET_PROTOCOL;

struct Connection {
    // For protocols.
    Worker *worker;
    Heap *heap;
    const Protocol *protocol;
    void *state;
    Session *session; // NULL until connection_open_session
    Output write_buffer;
    bool is_output_complete;

    Peer peer;
    int fd;
    Message assignment;
    LIST_ENTRY(Connection) in_worker;
    TAILQ_ENTRY(Connection) in_changed;
    uv_tcp_t socket;
    uv_write_t write;
    uv_shutdown_t shutdown;
    bool is_changed, is_reading, is_writing, is_lingering, got_eof;
    int64_t input_deadline_ns; // for the rest of a message
    size_t partial_bytes;      // received since that was set
    int64_t close_deadline_ns; // for taking the last of the output
    int64_t stop_deadline_ns;  // the same once the server stops, and never extended
    size_t turn_bytes;         // read since the last update
    KeepAlive keep_alive;
};

// Gives the socket to a worker, from any thread. False if memory runs out.
bool connection_assign(Worker *worker, int fd, Peer peer, const Protocol *protocol);

// False if memory runs out.
bool connection_open_session(Connection *connection);
// Finishes one protocol and starts another. False if memory runs out.
bool connection_switch(Connection *connection, const Protocol *protocol);
// Closes at once. Its memory lasts until the loop's next turn.
void connection_close(Connection *connection);

extern const ConnectionOps CONNECTION_OPS;
