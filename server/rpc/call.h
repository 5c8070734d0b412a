// One call from a client. Its session decodes it and posts it to a shard, where its method's
// handler runs; once it has been answered it goes back to the session to be freed.
//
// A handler or a job is the `run` of a piece of work, and shard/work.h says what that may touch.
#pragma once

#include "rpc/auth/rights.h"
#include "rpc/method.h"
#include "rpc/server_core.h"

typedef STAILQ_HEAD(CallQueue, Call) CallQueue;

typedef enum JobStatus {
    JOB_DONE,    // it has written its result
    JOB_FAILED,  // it has set the call's error
    JOB_BUSY,    // run it again soon
    JOB_WAITING, // run it again after client_wake, or once its client has read what was queued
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
    bool is_slow;         // every run of it is
} JobKind;

// Converts a message to msgpack, on any thread. json_read is one, and explains the arguments.
typedef bool TextReader(Output *text, Output *msgpack, Error *bad_value, Error *error);

// For the two calls that a room.copy is made of: see shard/room_copy.h.
typedef struct RoomCopying {
    Call *partner; // NULL for any other call
    Shard *partner_shard;
    bool is_source, holds_both;
    bool has_signalled, is_signalled;
    Message signal;
    Sim *clone; // the source leaves the copy this, a snapshot in its `gathered`, or an error
} RoomCopying;

struct Call {
    // For handlers.
    Shard *shard;
    Strand *strand; // held, if the method takes a room; NULL if no such room can exist
    Room *room;     // if the method needs one; good only until the handler returns
    RoomName room_name;
    bool may_watch; // the client's latest rights still cover the room
    Args args;      // `room` has been taken
    Error error;
    Rights *rights; // the client's when it made the call; NULL before a needed hello
    const Method *method;
    struct ShardClient *client;
    Output gathered; // for a method that visits every shard
    RoomCopying copying;

    // For the thread that runs it.
    JobStatus status;
    bool is_malformed, wants_reply, has_result, has_answer;
    bool was_stopped; // because its client is leaving
    Value id;
    Bytes method_name;
    Output *reply_space;
    PacketBuilder result;
    Packet *answer; // NULL if memory ran out
    const JobKind *job;
    void *job_state;
    int64_t until_ns, stop_ns; // when its job must yield, and give up
    struct Member *opened_member;
    TextReader *read_text; // NULL if it came as msgpack
    Output text;           // until that has converted it
    char *encoded;
    size_t encoded_size, value_count;
    msgpack_zone zone;
    void *zone_charge;

    // For the shard's thread.
    Message message;
    Work work;
    STAILQ_ENTRY(Call) in_queue;
    LIST_ENTRY(Call) in_begun;
    CallQueue followers; // the client's later calls to the same room
    uint64_t serial;
    bool is_admitted, is_dropped, has_run;

    // For the session's thread.
    Charge charge; // what it costs, which is counted for the secret too
};

// Frees what `args` and `method_name` point to.
void call_free_message(Call *call);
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

// Sets the error of a call that is skipped because its client is leaving. Returns false.
bool call_refuse_as_left(Call *call);
// The same, for a job that gives up. The client's later calls are then dropped.
bool call_stop_as_left(Call *call);
