// A client's conversation with the server, as bytes in and packets out, whatever carries them.
// All of this is for the thread of the session's own shard.
#pragma once

#include "rpc/call.h"
#include "rpc/server_core.h"
#include "rpc/session/peer.h"

typedef struct Session Session;

typedef enum SessionState {
    SESSION_OPEN,
    SESSION_FINISHED, // it will send nothing more: close once its output has gone
    SESSION_CUT,      // close at once
} SessionState;

// Says that the session has new output, a new state or a new read capacity. It must not call back
// into the session.
typedef void SessionChanged(void *context);

// NULL if memory runs out.
Session *session_open(Shard *home, Peer peer, SessionChanged *changed, void *context);
// Calls that have been received still run, but long work stops. The session then frees itself.
void session_close(Session *session);
SessionState session_state(const Session *session);

// The most bytes to read next: 0 while too many calls are unanswered (backpressure).
size_t session_read_capacity(const Session *session);
size_t session_max_message_bytes(const Session *session);
void session_receive(Session *session, const void *bytes, size_t size);
// Takes over one whole message that is not msgpack, unless the session takes no more input.
void session_receive_text(Session *session, Output *text, TextReader *read_text);
// Says how much of such a message the transport holds. False if the token's share cannot take it.
bool session_hold_input(Session *session, size_t bytes, Error *error);
bool session_is_midway(const Session *session);
uint64_t session_message_count(const Session *session);

// The client has stopped sending, though some of what it sent may not have been received yet.
void session_stop_long_work(Session *session);
// No more bytes will come. It finishes once every call has been answered.
void session_end_input(Session *session);
// As session_end_input, and the last packet is an `error` event.
void session_fail(Session *session, const Error *error);
// Call it now and then, for the deadline of `hello`, the expiry of tokens, and lack of memory.
void session_check_limits(Session *session);

// The next packet to send, or NULL.
const Packet *session_output(const Session *session);
void session_output_sent(Session *session);
