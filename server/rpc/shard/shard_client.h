// A client on one shard: its subscriptions there, and the calls that it is waiting for. Its session
// makes it when it first needs that shard, and frees it once the shard has detached it.
#pragma once

#include "rpc/shard/client_state.h"

// For the session's thread.

// The handlers run on the session's thread: one gets the `message` of each answered call, and the
// other gets `detach` once the shard has let go of the client. NULL if memory runs out.
ShardClient *shard_client_create(Session *session, Shard *shard, MessageHandler *on_answered,
                                 MessageHandler *on_detached);
// Tells the shard that the client has caught up with reading, or is leaving.
void shard_client_notify(ShardClient *client);
// The shard client must have no call left.
void shard_client_post_detach(ShardClient *client);

// For the shard's thread.

// Takes one step for a client that is ready, and gives the work that this started, if any. A job
// runs until `until_ns`.
Work *shard_client_next_work(ShardClient *client, int64_t until_ns);
