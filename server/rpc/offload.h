// Work that a call has done on another thread, so that its shard's rooms keep ticking. The errand
// is part of a job's state. The job must outlive its client, and only waits while it is away.
#pragma once

#include "room/storage/recording_writer.h"
#include "rpc/call.h"

typedef struct Errand {
    Call *call;
    bool is_away;
    bool failed; // the work has set the call's error
    // It may use the job's state, and the call's arguments and error. False if it fails.
    bool (*work)(Call *call, void *state);
    Chore chore;
    Receipt receipt;
    Letter homecoming;
} Errand;

// The work runs after every chore submitted so far. The hub needs an archive.
void errand_go_to_disk(Errand *errand, Call *call, bool (*work)(Call *, void *));
// For computing. The work should return within a slice, so that others get their turn.
void errand_go_to_helper(Errand *errand, Call *call, bool (*work)(Call *, void *));
// It is away until the receipt has been delivered.
Receipt *errand_await_receipt(Errand *errand, Call *call);

// When a slice that starts now should end.
int64_t errand_slice_end_ns(const Call *call);
// Whether another slice is worth running. If not, the call's error is set.
bool errand_is_wanted(Call *call);
