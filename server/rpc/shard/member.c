#include "rpc/shard/member.h"

#include "rpc/session/outbox.h"

static const unsigned ENDS_VIEWS = MEMBER_UNSUBSCRIBE | MEMBER_LEAVE;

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
    if (requests & ENDS_VIEWS)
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
        member->presence = (Presence){0};
        request(member, MEMBER_LEAVE);
    }
}

static void release_player(Member *member, Strand *strand) {
    if (!member->presence.is_held)
        return;
    Member *heir;
    LIST_FOREACH(heir, &strand->members, in_strand) {
        if (heir != member && heir->presence.is_held &&
            heir->presence.player == member->presence.player)
            break;
    }
    presence_end(&member->presence, heir ? &heir->presence : NULL, strand->room);
}

// Ends the views of a member that the room no longer admits, and tells it why.
static void check_admission(Member *member, Room *room) {
    Listener *listener = &member->listener;
    Error error;
    if (listener->subscriptions.count == 0 || room_admit(room, &listener->recipient, &error))
        return;
    PacketBuilder event = room_event(room, "error");
    builder_add_error(&event, bytes_of("subscribe"), &error);
    Packet *packet = builder_finish(&event);
    listener->send(listener, packet);
    packet_release(packet);
    listener_leave(listener);
}

static void set_rights(Member *member, Strand *strand, Rights *rights) {
    if (rights == member->rights)
        return;
    rights_release(member->rights);
    member->rights = rights_retain(rights);
    member->listener.recipient = rights_recipient(rights);
    check_admission(member, strand->room);
    listener_apply_rights(&member->listener);
    if (!recipient_is_player(&member->listener.recipient, member->presence.player) ||
        !rights_cover_room(rights, strand->name.text))
        release_player(member, strand);
}

static bool start(Work *work, int64_t until_ns __attribute__((unused))) {
    Member *member = CONTAINER_OF(work, Member, work);
    if (!strand_acquire(member->strand, work))
        return false;
    member->running_requests = member->requests;
    member->requests = 0;
    if (member->running_requests & MEMBER_RENEW)
        member->renewed_rights = rights_retain(work->client->new_rights);
    work->is_slow = client_expects_slow(work);
    return true;
}

static void run(Work *work, Scratch *scratch) {
    Member *member = CONTAINER_OF(work, Member, work);
    member->strand->context.scratch = scratch;
    unsigned requests = member->running_requests;
    if (requests & ENDS_VIEWS)
        listener_leave(&member->listener);
    if (member->renewed_rights)
        set_rights(member, member->strand, member->renewed_rights);
    if (requests & MEMBER_CATCH_UP)
        listener_catch_up(&member->listener);
    if (requests & MEMBER_LEAVE)
        release_player(member, member->strand);
    if (member->owns_room && (requests & MEMBER_LEAVE)) {
        member->owns_room = false;
        core_close_room(work->client->shard->core, member->strand);
    }
}

static void finish(Work *work, bool was_slow) {
    Member *member = CONTAINER_OF(work, Member, work);
    Strand *strand = member->strand;
    ShardClient *client = work->client;
    client_note_pace(work, was_slow);
    rights_release(member->renewed_rights);
    member->renewed_rights = NULL;
    if (member->owns_room || member->presence.is_held || !(member->running_requests & ENDS_VIEWS)) {
        atomic_store(&member->is_muted, false);
        if (member->requests)
            request(member, member->requests);
        strand_release(strand);
        return;
    }
    LIST_REMOVE(member, in_strand);
    LIST_REMOVE(member, in_client);
    charge_end(&member->charge);
    rights_release(member->rights);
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

static Member *member_create(Call *call) {
    static const WorkKind kind = {start, run, finish, client_wake, .note_slow = client_note_slow};
    Account *account = rights_account(call->rights);
    ServerCore *core = call->shard->core;
    Member *member = heap_alloc(&core->heap, 1, sizeof *member);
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
    return member;
}

Member *member_open(Call *call) {
    Member *member = member_find(call);
    if (member)
        charge_set(&member->charge, rights_account(call->rights), member->charge.bytes);
    else if (!(member = member_create(call)))
        return NULL;
    set_rights(member, call->strand, call->rights);
    return call->opened_member = member;
}

void members_note_leave(Strand *strand, uint64_t player) {
    Member *member;
    LIST_FOREACH(member, &strand->members, in_strand) {
        if (!recipient_is_player(&member->listener.recipient, player))
            continue;
        check_admission(member, strand->room);
        if (member->presence.is_held)
            presence_end(&member->presence, NULL, strand->room);
    }
}

static void review(Member *member) {
    bool may_watch = client_may_watch(member->work.client, member->strand->name.text);
    request(member, may_watch ? MEMBER_RENEW : MEMBER_RENEW | MEMBER_UNSUBSCRIBE);
}

void members_finish_call(Call *call) {
    Strand *strand = call->strand;
    ShardClient *client = call->client;
    Member *member = call->opened_member;
    call->opened_member = NULL;
    if (member && !member->strand) {
        member->strand = strand_retain(strand);
        LIST_INSERT_HEAD(&client->members, member, in_client);
    }
    if (member && !strand->room)
        request(member, MEMBER_LEAVE);
    else if (member && client->has_new_rights && client->new_rights != call->rights)
        review(member); // the rights have changed since the call was made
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
