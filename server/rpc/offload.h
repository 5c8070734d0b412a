// Work that a call has done on another thread, so that its shard's rooms keep ticking. The offload
// is part of a job's state. The job must outlive its client, and must only wait while
// the offload is pending.
#pragma once

#include "room/storage/recording_writer.h"
#include "rpc/call.h"

typedef struct Offload {
    Call *call;
    atomic_bool is_pending; // the job may be running elsewhere when it is cleared
    bool failed;            // the work has set the call's error
    // It may use the job's state, and the call's arguments and error. False if it fails.
    bool (*work)(Call *call, void *state);
    Task task;
    WriteAck ack;
    Message completion;
} Offload;

// The work runs after every task submitted so far. The core needs a store.
void offload_to_disk(Offload *offload, Call *call, bool (*work)(Call *, void *));
// Runs the work on the compute pool. The work should return within a slice, so that others get
// their turn.
void offload_to_pool(Offload *offload, Call *call, bool (*work)(Call *, void *));
// Suspends the job until the disk write is acknowledged.
WriteAck *offload_await_ack(Offload *offload, Call *call);

// When a slice that starts now should end.
int64_t offload_slice_end_ns(const Call *call);
// Whether another slice is worth running. If not, the call's error is set.
bool offload_is_wanted(Call *call);
