#include "rpc/shard/call_order.h"

#include "rpc/methods.h"
#include "rpc/session/outbox.h"
#include "rpc/shard/call_run.h"
#include "rpc/shard/member.h"
#include "rpc/shard/room_copy.h"
#include "rpc/shares.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    // A client that has only finished sending looks like one that has left, and still gets the
    // answers to work as short as this.
    LEAVING_GRACE_NS = 50 * NS_PER_MS,
    // A call that costs this much memory to decode is expected to be slow.
    SLOW_CALL_BYTES = 1 << 20,
};

static bool has_room(const Call *call) {
    return call->room_name.text[0] != '\0';
}

// These read the shard or its client, so they never leave its thread. All are quick.
static bool must_stay(const Call *call) {
    return call->method &&
           (call->method->target == TARGET_SESSION || call->method->target == TARGET_EVERY_SHARD);
}

static bool waits_for_earlier_calls(Call *call) {
    if (has_room(call) || call->method == &REVIEW_VIEWS_METHOD)
        return false;
    const Call *other;
    LIST_FOREACH(other, &call->client->begun, in_begun) {
        if (!other->has_run && other->serial < call->serial)
            return call->client->has_barrier = true;
    }
    return false;
}

static void wake_barriers(ShardClient *client) {
    if (!client->has_barrier)
        return;
    client->has_barrier = false;
    Call *call;
    LIST_FOREACH(call, &client->begun, in_begun) {
        if (!has_room(call) && !call->has_run)
            client_wake(&call->work);
    }
}

static bool waits_for_reopening(Call *call) {
    if (!call->shard->is_reopening || !method_needs_every_room(call))
        return false;
    if (!call->work.is_waiter)
        TAILQ_INSERT_TAIL(&call->shard->held_back, &call->work, in_waiters);
    return call->work.is_waiter = true;
}

// A call that will be refused takes no strand: its wait would tell that the room exists. A token's
// calls without a room share one, so that its connections cannot take a thread each.
static void find_strand(Call *call) {
    StrandTable *strands = &call->shard->strands;
    const Account *account = rights_account(call->rights);
    if ((!has_room(call) && (!account || must_stay(call))) || call->is_dropped ||
        !method_admits(call))
        return;
    RoomName name = call->room_name;
    if (!has_room(call))
        snprintf(name.text, sizeof name.text, "#%" PRIx64, account->key); // no room has such a name
    if (call->method->target == TARGET_ROOM)
        call->strand = strand_retain(strand_find(strands, name.text));
    else if (!(call->strand = strand_open(strands, &name)))
        (void)error_out_of_memory(&call->error);
}

static bool admit(Call *call) {
    if (!call->is_admitted) {
        if (waits_for_earlier_calls(call) || waits_for_reopening(call))
            return false;
        find_strand(call);
        call->is_admitted = true;
    }
    return !room_copy_awaits_partner(call);
}

static int64_t stop_jobs_ns(ShardClient *client) {
    if (client->stop_jobs_ns == TIME_NEVER &&
        atomic_load_explicit(&client->session->is_leaving, memory_order_relaxed))
        client->stop_jobs_ns = host_now_ns(&client->shard->core->host) + LEAVING_GRACE_NS;
    return client->stop_jobs_ns;
}

static bool expects_slow(const Call *call) {
    return (call->has_run ? call->job->is_slow : call->charge.bytes >= SLOW_CALL_BYTES) ||
           client_expects_slow(&call->work);
}

static bool start(Work *work, int64_t until_ns) {
    Call *call = CONTAINER_OF(work, Call, work);
    if (!admit(call) || (call->strand && !strand_acquire(call->strand, work)))
        return false;
    room_copy_hold_partner(call);
    call->until_ns = until_ns;
    call->stop_ns = stop_jobs_ns(call->client);
    call->may_watch = has_room(call) && client_may_watch(call->client, call->room_name.text);
    work->is_slow = expects_slow(call);
    if (!must_stay(call))
        return true;
    work_run(work, &call->shard->scratch);
    work_finish(work, false);
    return false;
}

static void run(Work *work, Scratch *scratch) {
    call_run(CONTAINER_OF(work, Call, work), scratch);
}

// The follower joins the strand's waiters before the strand is released, or a slow room would run a
// whole tick between any two of a client's calls.
static void begin_follower(Call *call) {
    Call *next = STAILQ_FIRST(&call->followers);
    if (!next)
        return;
    STAILQ_REMOVE_HEAD(&call->followers, in_queue);
    STAILQ_CONCAT(&next->followers, &call->followers);
    LIST_INSERT_HEAD(&call->client->begun, next, in_begun);
    // What follows a stopped job would run at a tick that its sender did not mean.
    next->is_dropped |= call->is_dropped || call->was_stopped;
    if (admit(next) && next->strand)
        strand_wait(next->strand, &next->work);
    else
        client_wake(&next->work);
}

// The answer goes out only now, so that whoever has read it finds the call's effect in room.list.
static void hand_on(Call *call) {
    ShardClient *client = call->client;
    Session *session = client->session;
    if (call_moves_on(call)) {
        client_post_call(session->clients[call->shard->index + 1], call);
        return;
    }
    if (call->has_answer)
        outbox_send(session, call->answer, rights_account(call->rights));
    packet_release(call->answer);
    call->message.handle = client->on_answered;
    shard_post(session->home, &call->message);
}

static void finish(Work *work, bool was_slow) {
    Call *call = CONTAINER_OF(work, Call, work);
    ShardClient *client = call->client;
    Strand *strand = call->strand;
    bool has_ended = call_has_ended(call);
    call->has_run = true;
    client->stopped_a_job |= call->was_stopped;
    client_note_pace(work, was_slow);
    if (was_slow)
        share_note_slow_call(call);
    if (strand)
        members_finish_call(call);
    if (has_ended) {
        LIST_REMOVE(call, in_begun);
        begin_follower(call);
    } else if (call->status == JOB_BUSY || work->is_woken) {
        client_wake(work);
    }
    room_copy_finish(call);
    wake_barriers(client);
    if (strand)
        strand_release(strand);
    if (strand && has_ended)
        strand_close(strand);
    if (has_ended)
        hand_on(call);
}

// Calls without a room need no order, but those of one method take turns to keep their cost down.
static Call *call_ahead_of(const ShardClient *client, const Call *call) {
    Call *other;
    LIST_FOREACH(other, &client->begun, in_begun) {
        if (strcmp(other->room_name.text, call->room_name.text) == 0 &&
            (has_room(call) || other->method == call->method))
            break;
    }
    return other;
}

Work *call_begin(ShardClient *client, Call *call) {
    static const WorkKind kind = {start, run, finish, client_wake, .note_slow = client_note_slow};
    Account *account = rights_account(call->rights);
    call->work = (Work){.kind = &kind,
                        .client = client,
                        .probation = account ? &account->probation : &client->session->probation};
    call->serial = ++client->last_serial;
    call->is_admitted = call->has_run = false;
    call->is_dropped = client->stopped_a_job;
    Call *ahead = call_ahead_of(client, call);
    if (ahead) {
        STAILQ_INSERT_TAIL(&ahead->followers, call, in_queue);
        return NULL;
    }
    LIST_INSERT_HEAD(&client->begun, call, in_begun);
    return &call->work;
}
