// One call from a client. Its session decodes it and posts it to a shard, where its method's
// handler runs; once it has been answered it goes back to the session to be freed.
#pragma once

#include "rpc/auth/rights.h"
#include "rpc/method.h"
#include "rpc/server_core.h"

typedef STAILQ_HEAD(CallQueue, Call) CallQueue;

typedef enum JobStatus {
    JOB_DONE,    // it has written its result
    JOB_FAILED,  // it has set the call's error
    JOB_BUSY,    // run it again soon
    JOB_WAITING, // run it again after call_wake, or once its client has read what was queued
} JobStatus;

// What a handler leaves behind when it cannot answer at once. Later calls from the same client to
// the same room wait for it; everything else goes on. The room may close between two runs, so a job
// looks it up each time, with call_find_room.
typedef struct JobKind {
    // Does one small piece of the work, such as a tick. Spurious runs must be harmless.
    JobStatus (*run)(Call *call, void *state);
    // Frees what the state holds, however the job ended. May be NULL.
    void (*finish)(void *state);
    size_t state_bytes;
    bool outlives_client; // or else it is stopped when its client leaves
} JobKind;

struct Call {
    // For handlers.
    Shard *shard;
    Room *room; // if the method needs one; good only until the handler returns
    RoomName room_name;
    Args args; // `room` has been taken
    Error error;
    Rights *rights; // the client's when it made the call; NULL before a needed hello
    const Method *method;
    struct ShardClient *client;
    Output gathered; // for a method that visits every shard

    Message message;
    STAILQ_ENTRY(Call) in_queue;
    bool wants_reply, has_result, is_waiting;
    Value id;
    Bytes method_name;
    PacketBuilder result;
    const JobKind *job;
    void *job_state;
    CallQueue followers; // those that wait for its job
    size_t cost_bytes;
    msgpack_zone zone;
    void *zone_charge;
    char encoded[];
};

void call_free(Call *call);

// The result's map. Nothing may wait between the first use of it and the call's end.
PacketBuilder *call_result(Call *call);
// Adds a key to the result; its value must be written next.
Output *call_key(Call *call, const char *key);

// The call's room, or NULL with the call's error set.
Room *call_find_room(Call *call);

// Gives the job's zeroed state, or NULL with the call's error set. If the handler then fails, the
// job is finished without having run.
void *call_start_job(Call *call, const JobKind *kind);
