// Messages straight on the socket, one after another.
#include "net/transport/connection.h"

#include <assert.h>

typedef struct Cursor {
    size_t sent_bytes; // of the session's next packet
} Cursor;

static bool start(Connection *connection) {
    connection->state = heap_alloc(connection->heap, 1, sizeof(Cursor));
    return connection->state && connection_open_session(connection);
}

static void receive(Connection *connection, const char *bytes, size_t size) {
    session_receive(connection->session, bytes, size);
}

static void fill_output(Connection *connection) {
    Cursor *cursor = connection->state;
    Output *write_buffer = &connection->write_buffer;
    const Packet *packet;
    while ((packet = session_output(connection->session)) &&
           write_buffer->size < CONNECTION_WRITE_BYTES) {
        assert(cursor->sent_bytes < packet->size);
        size_t size = packet->size - cursor->sent_bytes;
        if (size > CONNECTION_WRITE_BYTES)
            size = CONNECTION_WRITE_BYTES;
        output_raw(write_buffer, packet->bytes + cursor->sent_bytes, size);
        cursor->sent_bytes += size;
        if (cursor->sent_bytes == packet->size) {
            cursor->sent_bytes = 0;
            session_output_sent(connection->session);
        }
    }
    connection->is_output_complete =
        !packet && session_state(connection->session) == SESSION_FINISHED;
}

static bool has_partial_input(const Connection *connection) {
    return session_is_midway(connection->session);
}

const Protocol MSGPACK_PROTOCOL = {start, receive, fill_output, has_partial_input, NULL, NULL};
