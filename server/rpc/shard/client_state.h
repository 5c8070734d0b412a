// The data of a client on one shard, and its queue of work that can run. Only the shard's thread
// may use it, apart from `session` and `shard`, which never change.
#pragma once

#include "rpc/call.h"
#include "rpc/session/session_internal.h"

typedef struct ShardClient {
    Session *session;
    Shard *shard;

    CallQueue arrived;       // not yet looked at
    LIST_HEAD(, Call) begun; // for each room, the first call that has not been answered
    LIST_HEAD(, Member) members;
    WorkQueue runnable; // of those calls and members
    uint64_t last_serial;
    bool has_barrier; // a call in `begun` may be waiting for earlier ones to run
    bool is_ready;
    bool prefers_arrivals; // to `runnable`, in this turn
    TAILQ_ENTRY(ShardClient) in_ready;

    int64_t stop_jobs_ns; // TIME_NEVER until the client leaves
    bool stopped_a_job;
    bool has_new_rights; // the session's rights have changed since this was made
    Rights *new_rights;  // to these, or to none
    bool is_detaching;
    Message notify, detach;
    atomic_bool is_notified;
    MessageHandler *on_answered, *on_detached;
} ShardClient;

void client_make_idle(ShardClient *client);
// Moves a ready client behind the others.
void client_end_turn(ShardClient *client);

// From any thread.
void client_post_call(ShardClient *client, Call *call);

// Has the work's client try to start it, once it is not running. Needless wakes are harmless.
void client_wake(Work *work);

// Whether the client's latest rights cover the room, as far as this shard has been told of a
// change.
bool client_may_watch(const ShardClient *client, const char *room);

// Hands a client that is detaching back to its session, once it has left every room.
void client_detach_if_done(ShardClient *client);

// Guessing which work will be slow. Each wrong guess of "quick" costs the shard a few milliseconds,
// so after slow work the next pieces of that client, or of its token,
// leave the shard's thread at once.
bool client_expects_slow(const Work *work);
void client_note_slow(Work *work);
void client_note_pace(Work *work, bool was_slow);
