// The inside of a session, and what its clients on other threads may do with it. Everything that
// they post reaches it before their farewells come back, so it needs no count of references.
#pragma once

#include "rpc/session/session.h"
#include "rpc/session/shard_client.h"

typedef struct Delivery {
    Message message;
    STAILQ_ENTRY(Delivery) in_outbox;
    Session *session;
    Packet *packet;
    bool is_exempt;
} Delivery;

typedef enum Cut {
    CUT_NONE,
    CUT_TOO_SLOW,
    CUT_NO_MEMORY,
} Cut;

struct Session {
    // Any thread may use these.
    Shard *home;
    Peer peer;
    atomic_size_t queued_bytes, view_count;
    // The queue but for one large message, which a client that keeps up is excused. If a full
    // picture could make its reader lag, it would be followed by another, for ever.
    atomic_size_t overdue_bytes;
    atomic_bool is_leaving, is_awaited;
    atomic_bool is_closed; // nothing more can reach its client
    _Atomic Cut cut;
    Message cut_message; // posted by whoever sets `cut`

    SessionChanged *changed; // NULL once it has been closed
    void *context;
    LedgeFramer framer;
    uint64_t message_count;
    Rights *rights;
    int64_t hello_deadline_ns;
    bool input_ended;
    Error final_error;
    Shard *last_shard;
    size_t pending_bytes; // what its unanswered calls cost
    size_t client_count;
    STAILQ_HEAD(, Delivery) outbox;
    ShardClient *clients[]; // by shard; NULL until needed
};

// As Listener's `send`.
void session_link_send(Session *session, Packet *packet);
// Whether more than that waits to be read. If so, every client is nudged when little does. `bytes`
// must not be under session_link_low_bytes.
bool session_link_is_over(Session *session, size_t bytes);
// Whether anything that is sent now may still be read.
bool session_link_is_heard(const Session *session);
// How little counts as having caught up.
size_t session_link_low_bytes(const Session *session);
// When memory is nearly full, slow readers are cut off before anyone else has to go without.
void session_link_shed_if_needed(Session *session);
void session_link_return_call(Call *call);
void session_link_return_client(ShardClient *client);

// For the session's own thread.

// As session_link_send, but the packet is in the outbox on return.
void session_link_send_here(Session *session, Packet *packet);
void session_link_notify_clients(Session *session);
// Takes the next step towards finishing or freeing, if it is due, and tells the owner.
void session_settle(Session *session);
