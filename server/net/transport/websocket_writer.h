// Writes a session's packets as WebSocket messages, with control frames between their frames.
#pragma once

#include "rpc/json/json_stream.h"
#include "rpc/session/session.h"

// Zero it, and set `control.heap`.
typedef struct WebSocketWriter {
    Output control;  // whole pong and close frames, which wait for the end of the current frame
    bool is_closing; // a close frame is in `control`, or has gone

    // The session's next packet:
    bool has_begun, is_text;
    size_t sent_bytes; // of a binary one
    JsonStream json;   // of a text one
} WebSocketWriter;

// Queues a close frame, unless there has been one. No message begins or goes on after it.
void websocket_writer_close(WebSocketWriter *writer, uint16_t code);

// Appends to `out` until it holds about `until_size` bytes, or there is no more to send. `as_text`
// applies to messages that have not begun. Returns true once the close frame has been appended.
bool websocket_writer_fill(WebSocketWriter *writer, Session *session, bool as_text, Output *out,
                           size_t until_size);
