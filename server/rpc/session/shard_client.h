// A client on one shard: its subscriptions there, and the calls that it is waiting for. Its session
// makes it when it first needs that shard, and frees it once the shard has detached it.
#pragma once

#include "rpc/call.h"
#include "rpc/session/session_internal.h"

typedef struct ShardClient {
    Listener listener;
    Session *session;
    Shard *shard;
    CallQueue calls; // not yet begun
    CallQueue jobs;  // begun, and not finished
    bool is_ready;
    TAILQ_ENTRY(ShardClient) in_ready;
    int64_t stop_jobs_ns; // TIME_NEVER until its client leaves
    bool stopped_a_job;
    bool has_new_rights; // the session's rights have changed since this was made
    Rights *new_rights;  // to these, or to none
    Message notify, detach;
    atomic_bool is_notified;
    MessageHandler *on_answered, *on_detached;
} ShardClient;

// For the session's thread.

// The handlers run on the session's thread: one gets the `message` of each answered call, and the
// other gets `detach` once the shard has let go of the client. NULL if memory runs out.
ShardClient *shard_client_create(Session *session, Shard *shard, MessageHandler *on_answered,
                                 MessageHandler *on_detached);
void shard_client_post_call(ShardClient *client, Call *call);
// Tells the shard that the client has caught up with reading, or is leaving.
void shard_client_notify(ShardClient *client);
// The shard client must have no call left.
void shard_client_post_detach(ShardClient *client);

// For the shard's thread.

// Does at least one piece of work, and begins none after `until_ns`.
void shard_client_take_turn(ShardClient *client, int64_t until_ns);

// Lets a waiting job run again. Only on the thread of the call's shard.
void call_wake(Call *call);
// Sets the error of a job that gives up because its client is leaving. Returns false.
bool call_stop_as_left(Call *call);
