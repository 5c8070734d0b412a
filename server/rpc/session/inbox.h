// A session's input: cuts bytes into messages, decodes them, and passes the calls on in order. A
// large message is decoded off the shard's thread, and those after it wait.
//
// It also decides how fast the client is read (backpressure). Only for the session's thread.
#pragma once

#include "ledge_framing.h"
#include "rpc/call.h"

enum {
    // A client that has not yet shown a token gets room for one, and little more.
    UNAUTHENTICATED_MESSAGE_BYTES = 16 << 10,
};

typedef struct Inbox Inbox;

typedef struct InboxOps {
    // Takes over a decoded call. False stops the input.
    bool (*take_call)(Inbox *inbox, Call *call);
    // The input cannot go on.
    void (*fail)(Inbox *inbox, const Error *error);
    // A large message has been decoded and passed on. The inbox may be freed from within this.
    void (*settle)(Inbox *inbox);
} InboxOps;

struct Inbox {
    const InboxOps *ops;
    Shard *shard;
    Account *account; // who pays for input; borrowed
    bool is_authenticated;
    LedgeFramer framer;
    Charge framer_charge, transport_charge;
    bool is_over_share; // the framer was refused memory for that reason
    Work decoding;
    Call *decoding_call; // or NULL
    CallQueue undecoded; // those after it
    bool is_passing_on;  // those, so it is not idle yet
    size_t decoding_max_bytes;
    uint64_t message_count;
    size_t pending_bytes;   // what the unanswered calls cost
    const Call *large_call; // one of those, which is not counted against reading
};

void inbox_init(Inbox *inbox, const InboxOps *ops, Shard *shard);
// Frees what has come of an unfinished message. An idle inbox holds nothing else.
void inbox_drop_partial_input(Inbox *inbox);
// Sets who pays, and how large a message may be. `rights` may be NULL.
void inbox_set_rights(Inbox *inbox, const Rights *rights);

void inbox_receive(Inbox *inbox, const void *bytes, size_t size);
// As session_receive_text and session_hold_input.
void inbox_receive_text(Inbox *inbox, Output *text, TextReader *read_text);
bool inbox_hold(Inbox *inbox, size_t bytes, Error *error);

// Counts a call as unanswered, from when it is posted until inbox_retire_call frees it.
void inbox_add_call(Inbox *inbox, const Call *call);
void inbox_retire_call(Inbox *inbox, Call *call);
// Whether every message has been decoded and answered.
bool inbox_is_idle(const Inbox *inbox);
// For a client that has shown a token. If this is 0, a call of its own is unanswered.
size_t inbox_read_capacity(const Inbox *inbox);
