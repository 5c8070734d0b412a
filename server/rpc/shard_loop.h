// Shares a shard's thread between ticks and calls. Due ticks go first, for a bounded time. Then the
// clients with work take turns, and get a fixed share even when ticks are behind, so that an
// overloaded room can still be paused or closed.
#pragma once

#include "rpc/server_core.h"

// Runs due ticks and waiting calls for a few milliseconds at most.
void shard_run(Shard *shard);
// When shard_run next has work: 0 for at once, or TIME_NEVER. Handling a message may change it.
int64_t shard_deadline_ns(const Shard *shard);
