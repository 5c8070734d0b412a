// Messages in WebSocket frames. Binary ones carry msgpack, and text ones a message each as JSON.
// The server answers in the kind that the client used last.
//
// wslay does the framing, with its own buffering off, since that would be memory which no limit
// counts. Binary payloads stream straight into the session. Text is collected, and converted to
// msgpack when its message ends, so that the session never sees JSON.
#include "net/transport/connection.h"
#include "rpc/json/json.h"

#include <wslay/wslay.h>

enum {
    // wslay queues a pong for every ping, whether or not the client reads them.
    MAX_QUEUED_FRAMES = 1024,
};

typedef struct WebSocket {
    wslay_event_context_ptr frames;
    Bytes input;     // what wslay has yet to take of the bytes just read
    bool uses_text;  // the last data message was text
    bool in_frame;   // part of a frame has come
    bool in_data;    // that frame is not a control frame
    bool in_message; // more frames of a message are to come
    Output text;
} WebSocket;

static WebSocket *state_of(void *connection) {
    return ((Connection *)connection)->state;
}

static ssize_t would_block(wslay_event_context_ptr frames) {
    wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
    return -1;
}

static ssize_t on_wslay_read(wslay_event_context_ptr frames, uint8_t *space, size_t size,
                             int flags __attribute__((unused)), void *connection) {
    Bytes *input = &state_of(connection)->input;
    if (input->size == 0)
        return would_block(frames);
    if (size > input->size)
        size = input->size;
    memcpy(space, input->start, size);
    *input = (Bytes){input->start + size, input->size - size};
    state_of(connection)->in_frame = true;
    return (ssize_t)size;
}

static ssize_t on_wslay_write(wslay_event_context_ptr frames, const uint8_t *bytes, size_t size,
                              int flags __attribute__((unused)), void *connection) {
    Output *write_buffer = &((Connection *)connection)->write_buffer;
    if (write_buffer->size >= CONNECTION_WRITE_BYTES || write_buffer->failed)
        return would_block(frames);
    if (size > CONNECTION_WRITE_BYTES)
        size = CONNECTION_WRITE_BYTES;
    output_raw(write_buffer, bytes, size);
    return (ssize_t)size;
}

static void on_frame_start(wslay_event_context_ptr frames __attribute__((unused)),
                           const struct wslay_event_on_frame_recv_start_arg *frame, void *context) {
    Connection *connection = context;
    WebSocket *socket = connection->state;
    socket->in_frame = true;
    socket->in_data = !wslay_is_ctrl_frame(frame->opcode);
    if (!socket->in_data)
        return;
    socket->in_message = !frame->fin;
    if (frame->opcode != WSLAY_CONTINUATION_FRAME)
        socket->uses_text = frame->opcode == WSLAY_TEXT_FRAME;
    size_t max_bytes = session_max_message_bytes(connection->session);
    if (socket->uses_text && socket->text.size + frame->payload_length > max_bytes) {
        Error error;
        error_write(&error, ERROR_LIMIT, "message: too large; the limit is %zu bytes", max_bytes);
        session_fail(connection->session, &error);
        output_free(&socket->text);
        socket->text.failed = true; // so that nothing more is kept
    }
}

static void on_frame_chunk(wslay_event_context_ptr frames __attribute__((unused)),
                           const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *context) {
    Connection *connection = context;
    WebSocket *socket = connection->state;
    if (socket->in_data && !socket->uses_text)
        session_receive(connection->session, chunk->data, chunk->data_length);
    else if (socket->in_data && !socket->text.failed)
        output_raw(&socket->text, chunk->data, chunk->data_length);
}

static void on_frame_end(wslay_event_context_ptr frames __attribute__((unused)), void *connection) {
    state_of(connection)->in_frame = false;
}

static bool translate_text(Connection *connection, Output *msgpack, Error *error) {
    const Output *text = &state_of(connection)->text;
    if (session_is_midway(connection->session))
        return error_set(error, ERROR_INVALID, "text came in the middle of a binary one");
    return text->failed ? error_out_of_memory(error)
                        : json_to_msgpack(output_bytes(text), msgpack, error);
}

static void take_text(Connection *connection) {
    Output msgpack = {.heap = connection->heap};
    Error error;
    if (translate_text(connection, &msgpack, &error)) {
        session_receive(connection->session, msgpack.bytes, msgpack.size);
    } else {
        error_prepend(&error, "message: ");
        session_fail(connection->session, &error);
    }
    output_free(&msgpack);
    output_free(&state_of(connection)->text);
}

static void on_message(wslay_event_context_ptr frames __attribute__((unused)),
                       const struct wslay_event_on_msg_recv_arg *message, void *connection) {
    if (message->opcode == WSLAY_TEXT_FRAME)
        take_text(connection);
}

static bool start(Connection *connection) {
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = on_wslay_read,
        .send_callback = on_wslay_write,
        .on_frame_recv_start_callback = on_frame_start,
        .on_frame_recv_chunk_callback = on_frame_chunk,
        .on_frame_recv_end_callback = on_frame_end,
        .on_msg_recv_callback = on_message,
    };
    WebSocket *socket = heap_alloc(connection->heap, 1, sizeof *socket);
    if (!socket || wslay_event_context_server_init(&socket->frames, &callbacks, connection) != 0) {
        heap_free(socket);
        return false;
    }
    wslay_event_config_set_no_buffering(socket->frames, true);
    wslay_event_config_set_max_recv_msg_length(socket->frames, INT64_MAX);
    socket->text.heap = connection->heap;
    connection->state = socket;
    return connection_open_session(connection);
}

static void receive(Connection *connection, const char *bytes, size_t size) {
    WebSocket *socket = connection->state;
    socket->input = (Bytes){bytes, size};
    if (wslay_event_recv(socket->frames) != 0 ||
        wslay_event_get_queued_msg_count(socket->frames) > MAX_QUEUED_FRAMES)
        connection_close(connection);
    else if (!wslay_event_want_read(socket->frames))
        session_end_input(connection->session);
}

static bool queue_packet(Connection *connection, const Packet *packet) {
    WebSocket *socket = connection->state;
    struct wslay_event_msg message = {WSLAY_BINARY_FRAME, packet->bytes, packet->size};
    Output json = {.heap = connection->heap};
    if (socket->uses_text) {
        json_write_msgpack(&json, (Bytes){(const char *)packet->bytes, packet->size});
        message = (struct wslay_event_msg){WSLAY_TEXT_FRAME, json.bytes, json.size};
    }
    bool queued = !json.failed && wslay_event_queue_msg(socket->frames, &message) == 0;
    output_free(&json);
    session_output_sent(connection->session);
    return queued;
}

// wslay gets one message at a time, so that the rest still count as the session's queue.
static bool write_frames(Connection *connection) {
    wslay_event_context_ptr frames = state_of(connection)->frames;
    for (bool queued = true; queued && wslay_event_send(frames) == 0;) {
        connection->is_output_complete = wslay_event_get_close_sent(frames);
        if (connection->is_output_complete || wslay_event_want_write(frames))
            return true;
        const Packet *packet = session_output(connection->session);
        if (packet)
            queued = queue_packet(connection, packet);
        else if (session_state(connection->session) == SESSION_FINISHED)
            queued = wslay_event_queue_close(frames, WSLAY_CODE_POLICY_VIOLATION, NULL, 0) == 0;
        else
            return true;
    }
    return false;
}

static void fill_output(Connection *connection) {
    if (!write_frames(connection))
        connection->write_buffer.failed = true;
}

static bool has_partial_input(const Connection *connection) {
    const WebSocket *socket = connection->state;
    return socket->in_frame || socket->in_message || session_is_midway(connection->session);
}

static void finish(Connection *connection) {
    WebSocket *socket = connection->state;
    wslay_event_context_free(socket->frames);
    output_free(&socket->text);
}

const Protocol WEBSOCKET_PROTOCOL = {start, receive, fill_output, has_partial_input, finish};
