// Messages in WebSocket frames. Binary ones carry msgpack, and text ones a message each as JSON.
// The server answers in the kind that the client used last.
//
// wslay reads and checks the frames, with its own buffering off, since that would be memory which
// no limit counts. Binary payloads stream straight into the session. Text is gathered, and the
// session converts it when the message ends, so that a long one leaves the loop.
#include "net/transport/connection.h"
#include "net/transport/websocket_writer.h"
#include "rpc/json/json.h"

#include <wslay/wslay.h>

enum {
    // Every ping gets a pong. A client that has this much of them unread is cut off.
    MAX_CONTROL_BYTES = 1 << 20,
};

typedef struct WebSocket {
    wslay_event_context_ptr frames;
    Bytes input;     // what wslay has yet to take of the bytes just read
    bool uses_text;  // the last data message was text
    bool in_frame;   // part of a frame has come
    bool in_data;    // that frame is not a control frame
    bool in_message; // more frames of a message are to come
    bool has_failed; // a text message has ended the session, and the rest is ignored
    Output text;     // of the message so far
    WebSocketWriter writer;
} WebSocket;

static WebSocket *state_of(void *connection) {
    return ((Connection *)connection)->state;
}

static ssize_t on_wslay_read(wslay_event_context_ptr frames, uint8_t *space, size_t size,
                             int flags __attribute__((unused)), void *connection) {
    Bytes *input = &state_of(connection)->input;
    if (input->size == 0) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    if (size > input->size)
        size = input->size;
    memcpy(space, input->start, size);
    *input = (Bytes){input->start + size, input->size - size};
    state_of(connection)->in_frame = true;
    return (ssize_t)size;
}

// wslay writes only its own answers: pongs and close frames.
static ssize_t on_wslay_write(wslay_event_context_ptr frames __attribute__((unused)),
                              const uint8_t *bytes, size_t size, int flags __attribute__((unused)),
                              void *connection) {
    output_raw(&state_of(connection)->writer.control, bytes, size);
    return (ssize_t)size;
}

static void fail_text(Connection *connection, Error *error) {
    error_prepend(error, "message: ");
    session_fail(connection->session, error);
    output_free(&state_of(connection)->text);
    state_of(connection)->has_failed = true;
}

static bool check_text_frame(Connection *connection, uint64_t length, Error *error) {
    WebSocket *socket = connection->state;
    size_t max_bytes = session_max_message_bytes(connection->session);
    if (session_is_midway(connection->session))
        return error_set(error, ERROR_INVALID, "text came in the middle of a binary one");
    if (socket->text.size + length > max_bytes)
        return error_set(error, ERROR_LIMIT, "too large; the limit is %zu bytes", max_bytes);
    return true;
}

static void on_frame_start(wslay_event_context_ptr frames,
                           const struct wslay_event_on_frame_recv_start_arg *frame, void *context) {
    Connection *connection = context;
    WebSocket *socket = connection->state;
    socket->in_frame = true;
    socket->in_data = !wslay_is_ctrl_frame(frame->opcode);
    // A status code has two bytes. wslay would take one byte for no code.
    if (frame->opcode == WSLAY_CONNECTION_CLOSE && frame->payload_length == 1)
        wslay_event_queue_close(frames, WSLAY_CODE_PROTOCOL_ERROR, NULL, 0);
    if (!socket->in_data || socket->has_failed)
        return;
    socket->in_message = !frame->fin;
    if (frame->opcode != WSLAY_CONTINUATION_FRAME)
        socket->uses_text = frame->opcode == WSLAY_TEXT_FRAME;
    Error error;
    if (socket->uses_text && !check_text_frame(connection, frame->payload_length, &error))
        fail_text(connection, &error);
}

static bool gather_text(Connection *connection, Bytes payload, Error *error) {
    Output *text = &state_of(connection)->text;
    if (!session_hold_input(connection->session, text->size + payload.size, error))
        return false;
    output_raw(text, payload.start, payload.size);
    return !text->failed || error_out_of_memory(error);
}

static void on_frame_chunk(wslay_event_context_ptr frames __attribute__((unused)),
                           const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *context) {
    Connection *connection = context;
    WebSocket *socket = connection->state;
    Bytes payload = {(const char *)chunk->data, chunk->data_length};
    Error error;
    if (!socket->in_data || socket->has_failed)
        return;
    if (!socket->uses_text)
        session_receive(connection->session, payload.start, payload.size);
    else if (!gather_text(connection, payload, &error))
        fail_text(connection, &error);
}

static void on_frame_end(wslay_event_context_ptr frames __attribute__((unused)), void *connection) {
    state_of(connection)->in_frame = false;
}

static void on_message(wslay_event_context_ptr frames __attribute__((unused)),
                       const struct wslay_event_on_msg_recv_arg *message, void *context) {
    Connection *connection = context;
    WebSocket *socket = connection->state;
    if (message->opcode != WSLAY_TEXT_FRAME || socket->has_failed)
        return;
    session_receive_text(connection->session, &socket->text, json_read);
    output_free(&socket->text);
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
    socket->text.heap = socket->writer.control.heap = connection->heap;
    connection->state = socket;
    return connection_open_session(connection);
}

static void receive(Connection *connection, const char *bytes, size_t size) {
    WebSocket *socket = connection->state;
    WebSocketWriter *writer = &socket->writer;
    if (writer->is_closing)
        return;
    socket->input = (Bytes){bytes, size};
    int status = wslay_event_recv(socket->frames);
    if (status == 0)
        status = wslay_event_send(socket->frames);
    writer->is_closing = wslay_event_get_close_sent(socket->frames);
    // For a malformed frame header wslay only fails, where for other violations it sends 1002.
    if (status != 0)
        websocket_writer_close(writer, status == WSLAY_ERR_NOMEM ? WSLAY_CODE_INTERNAL_SERVER_ERROR
                                                                 : WSLAY_CODE_PROTOCOL_ERROR);
    if (writer->control.size > MAX_CONTROL_BYTES)
        connection_close(connection);
    else if (writer->is_closing)
        session_end_input(connection->session);
}

static void fill_output(Connection *connection) {
    WebSocket *socket = connection->state;
    connection->is_output_complete =
        websocket_writer_fill(&socket->writer, connection->session, socket->uses_text,
                              &connection->write_buffer, CONNECTION_WRITE_BYTES);
}

static bool has_partial_input(const Connection *connection) {
    const WebSocket *socket = connection->state;
    return socket->in_frame || socket->in_message || session_is_midway(connection->session);
}

static void finish(Connection *connection) {
    WebSocket *socket = connection->state;
    wslay_event_context_free(socket->frames);
    output_free(&socket->text);
    output_free(&socket->writer.control);
}

static void announce_stop(Connection *connection) {
    websocket_writer_close(&state_of(connection)->writer, WSLAY_CODE_GOING_AWAY);
    session_end_input(connection->session);
}

const Protocol WEBSOCKET_PROTOCOL = {start,  receive,      fill_output, has_partial_input,
                                     finish, announce_stop};
