// The data of a session, which its shard clients on other threads use too. All that they post to it
// arrives before they are detached, and it outlives that, so it needs no reference count.
#pragma once

#include "rpc/auth/rights.h"
#include "rpc/server_core.h"
#include "rpc/session/inbox.h"
#include "rpc/session/peer.h"

typedef enum Cut {
    CUT_NONE,
    CUT_TOO_SLOW,
    CUT_NO_MEMORY,
} Cut;

typedef struct Session {
    // Any thread may use these.
    Shard *home;
    Peer peer;
    atomic_size_t queued_bytes, view_count;
    // `queued_bytes` without the one large message that a client that keeps up may be sent. If a
    // full picture could make its reader lag, it would be followed by another, for ever.
    atomic_size_t overdue_bytes;
    atomic_bool is_leaving, is_awaited;
    atomic_bool is_closed; // nothing more can reach its client
    atomic_int probation;  // see client_expects_slow
    _Atomic Cut cut;
    Message cut_message; // posted by whoever sets `cut`

    void (*changed)(void *context); // NULL once it has been closed
    void *context;
    Inbox inbox;
    Rights *rights;
    Charge connection_charge;
    int64_t hello_deadline_ns;
    bool input_ended;
    bool has_seen_cut; // `cut_message` has arrived
    Error final_error;
    Shard *last_shard;
    size_t client_count;
    STAILQ_HEAD(, Delivery) outbox;
    struct ShardClient *clients[]; // by shard; NULL until needed
} Session;
