// Decides when each of a client's calls may run. Only for the shard's thread.
//
// - Calls to one room run in the order sent. The first is "begun"; the rest are its followers.
// - Calls to different rooms do not wait for one another.
// - A call without a room waits until the handlers of the calls before it have run, so that a
//   room.list sees the room.create before it. It does not wait for their jobs.
#pragma once

#include "rpc/shard/client_state.h"

// Takes a call that has arrived. Gives its work, for the caller to start, or NULL for a follower.
Work *call_begin(ShardClient *client, Call *call);
