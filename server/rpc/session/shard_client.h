// A client on one shard: its subscriptions there, and the calls that it is waiting for. Its session
// makes it when it first needs that shard, and frees it once it has come back from its farewell.
#pragma once

#include "rpc/call.h"

typedef struct Session Session;

typedef struct Guest {
    Listener listener;
    Session *session;
    Shard *shard;
    CallQueue calls; // not yet begun
    CallQueue jobs;  // begun, and not finished
    bool is_ready;
    TAILQ_ENTRY(Guest) in_ready;
    int64_t stop_jobs_ns; // TIME_NEVER until its client leaves
    bool stopped_a_job;
    bool has_new_rights; // the client's rights have changed since the guest was made
    Rights *new_rights;  // to these, or to none
    Letter nudge, farewell;
    atomic_bool is_nudged;
} Guest;

// For the session's thread.

// NULL if memory runs out.
Guest *guest_create(Session *session, Shard *shard);
void guest_post_call(Guest *guest, Call *call);
// Has it look again at its client, who has caught up with reading or is leaving.
void guest_nudge(Guest *guest);
// It must have no call left.
void guest_post_farewell(Guest *guest);

// For the shard's thread.

// Does at least one piece of work, and begins none after `until_ns`.
void guest_take_turn(Guest *guest, int64_t until_ns);
