// Messages straight on the socket, one after another.
#include "net/transport/connection.h"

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

static void stage(Connection *connection) {
    Cursor *cursor = connection->state;
    Output *staged = &connection->staged;
    const Packet *packet;
    while ((packet = session_output(connection->session)) &&
           staged->size < CONNECTION_STAGE_BYTES) {
        size_t size = packet->size - cursor->sent_bytes;
        if (size > CONNECTION_STAGE_BYTES)
            size = CONNECTION_STAGE_BYTES;
        output_raw(staged, packet->bytes + cursor->sent_bytes, size);
        cursor->sent_bytes += size;
        if (cursor->sent_bytes == packet->size) {
            cursor->sent_bytes = 0;
            session_output_sent(connection->session);
        }
    }
    connection->has_said_all = !packet && session_state(connection->session) == SESSION_FINISHED;
}

static bool is_midway(const Connection *connection) {
    return session_is_midway(connection->session);
}

const Protocol MSGPACK_PROTOCOL = {start, receive, stage, is_midway, NULL};
