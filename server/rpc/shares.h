// How much of a room one token may take: its memory, its queues and its time. None of this limits
// the secret, and none of it is recorded: a call that passes a share is refused before it acts.
#pragma once

#include "rpc/call.h"

enum {
    // With this many in the room, a token that is not light may add no more.
    LIMIT_TOKEN_WAITING_CALLS = LIMIT_WAITING_CALLS / 2,
    LIMIT_TOKEN_TIMERS = LIMIT_TIMERS / 2,
    LIMIT_TOKEN_QUERY_WORK = 1 << 25,
};

static inline uint64_t share_of_connections(const CoreSettings *settings) {
    return settings->max_connections - settings->max_connections / 4;
}

// Reads the call's command into its room's heap, and checks it against the client's rights and
// shares. One that the room will keep stays charged to the token until it is freed. NULL, with the
// call's error set, on failure.
Command *share_read_command(Call *call, CommandKind kind);

// The work that all of a call's queries may take together.
int64_t share_query_work(const Call *call);

// False, with the call's error set, for a read by a token that has used up its memory, or its time
// in running rooms.
bool share_admits_read(Call *call);
// Charges a token for the time that its read kept a running room from ticking.
void share_note_slow_call(Call *call);
