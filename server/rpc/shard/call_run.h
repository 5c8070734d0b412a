// The part of a call that may run on any thread: its handler, its job, and encoding its answer.
#pragma once

#include "rpc/call.h"

// Runs the handler, or the job until `until_ns`, and sets `status`. If the call has ended, its job
// is finished and its answer is ready to send.
void call_run(Call *call, Scratch *scratch);

static inline bool call_has_ended(const Call *call) {
    return call->status == JOB_DONE || call->status == JOB_FAILED;
}

// Whether a call that has ended must go on to the next shard, and has no answer yet.
bool call_moves_on(const Call *call);
