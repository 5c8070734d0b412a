#include "rpc/shard/member.h"

#include "rpc/session/outbox.h"

static Member *member_of(Listener *listener) {
    return CONTAINER_OF(listener, Member, listener);
}

static void send_packet(Listener *listener, Packet *packet) {
    const Member *member = member_of(listener);
    if (!atomic_load_explicit(&member->is_muted, memory_order_relaxed))
        outbox_send(member->work.client->session, packet, member->charge.account);
}

static bool is_behind(Listener *listener) {
    const Member *member = member_of(listener);
    return outbox_is_behind(member->work.client->session, member->charge.account);
}

static bool recharge(Listener *listener, size_t old_bytes, size_t new_bytes, Error *error) {
    Charge *charge = &member_of(listener)->charge;
    return charge_try(charge, charge->account, charge->bytes - old_bytes + new_bytes, error);
}

// Requests go ahead of waiting calls, so that one never undoes a later `subscribe`.
static void request(Member *member, unsigned requests) {
    member->requests |= requests;
    if (requests & ~(unsigned)MEMBER_CATCH_UP)
        atomic_store(&member->is_muted, true);
    if (!member->work.is_running)
        strand_wait_first(member->strand, &member->work);
}

static void dismiss_if_closed(Strand *strand) {
    if (strand->room || !strand->had_room)
        return;
    Member *member;
    LIST_FOREACH(member, &strand->members, in_strand) {
        member->owns_room = false;
        request(member, MEMBER_LEAVE);
    }
}

static bool start(Work *work, int64_t until_ns __attribute__((unused))) {
    Member *member = CONTAINER_OF(work, Member, work);
    if (!strand_acquire(member->strand, work))
        return false;
    member->running_requests = member->requests;
    member->requests = 0;
    work->is_slow = client_expects_slow(work);
    return true;
}

static void run(Work *work, Scratch *scratch) {
    Member *member = CONTAINER_OF(work, Member, work);
    member->strand->context.scratch = scratch;
    if (member->running_requests == MEMBER_CATCH_UP) {
        listener_catch_up(&member->listener);
        return;
    }
    listener_leave(&member->listener);
    if (member->owns_room && (member->running_requests & MEMBER_LEAVE)) {
        member->owns_room = false;
        core_close_room(work->client->shard->core, member->strand);
    }
}

static void finish(Work *work, bool was_slow) {
    Member *member = CONTAINER_OF(work, Member, work);
    Strand *strand = member->strand;
    ShardClient *client = work->client;
    client_note_pace(work, was_slow);
    if (member->owns_room || member->running_requests == MEMBER_CATCH_UP) {
        atomic_store(&member->is_muted, false);
        if (member->requests)
            request(member, member->requests);
        strand_release(strand);
        return;
    }
    LIST_REMOVE(member, in_strand);
    LIST_REMOVE(member, in_client);
    charge_end(&member->charge);
    heap_free(member);
    dismiss_if_closed(strand);
    strand_release(strand);
    strand_close(strand);
    client_detach_if_done(client);
}

Member *member_find(const Call *call) {
    Member *member;
    LIST_FOREACH(member, &call->strand->members, in_strand) {
        if (member->listener.client == call->client)
            break;
    }
    return member;
}

Member *member_open(Call *call) {
    static const WorkKind kind = {start, run, finish, client_wake, .note_slow = client_note_slow};
    Member *member = member_find(call);
    Account *account = rights_account(call->rights);
    if (member) {
        charge_set(&member->charge, account, member->charge.bytes);
        return member;
    }
    ServerCore *core = call->shard->core;
    member = heap_alloc(&core->heap, 1, sizeof *member);
    if (!member) {
        (void)error_out_of_memory(&call->error);
        return NULL;
    }
    member->charge.kind = CHARGE_LASTING;
    if (!charge_try(&member->charge, account, sizeof *member, &call->error)) {
        heap_free(member);
        return NULL;
    }
    member->listener = (Listener){.send = send_packet,
                                  .is_behind = is_behind,
                                  .recharge = recharge,
                                  .client = call->client,
                                  .view_count = &call->client->session->view_count,
                                  .max_views = core->settings.max_views};
    member->work = (Work){
        .kind = &kind, .client = call->client, .probation = &call->client->session->probation};
    LIST_INSERT_HEAD(&call->strand->members, member, in_strand);
    call->new_member = member;
    return member;
}

static void review(Member *member) {
    if (!client_may_watch(member->work.client, member->strand->name.text))
        request(member, MEMBER_UNSUBSCRIBE);
}

void members_finish_call(Call *call) {
    Strand *strand = call->strand;
    Member *member = call->new_member;
    call->new_member = NULL;
    if (member) {
        member->strand = strand_retain(strand);
        LIST_INSERT_HEAD(&call->client->members, member, in_client);
        if (strand->room)
            review(member); // the rights may have changed while the call ran
        else
            request(member, MEMBER_LEAVE);
    }
    dismiss_if_closed(strand);
}

void members_request(ShardClient *client, MemberRequest wanted) {
    Member *member;
    LIST_FOREACH(member, &client->members, in_client) {
        request(member, wanted);
    }
}

void members_review(ShardClient *client) {
    Member *member;
    LIST_FOREACH(member, &client->members, in_client) {
        review(member);
    }
}
