// Shares a shard's thread between ticks and calls, in turns. Due ticks go first, for a bounded
// time. Then the clients with work take turns, and get a fixed share even when ticks are behind, so
// that an overloaded room can still be paused or closed.
//
// The shard only chooses the work. Its host runs each piece, on whichever thread it likes, and then
// calls work_finish on the shard's thread. It may ask for more work in between.
#pragma once

#include "rpc/server_core.h"

// Starts the next piece of work. NULL ends the turn, after a few milliseconds at most: the host
// then handles its messages and sockets, and asks again.
Work *shard_next_work(Shard *shard);
// Runs one turn, slow work too, on this thread. It is all that a host without threads needs.
void shard_run(Shard *shard);
// When the shard next has work: 0 for at once, or TIME_NEVER. A message or work_finish may change
// it.
int64_t shard_deadline_ns(const Shard *shard);
