#include "rpc/session/session.h"

#include "rpc/methods.h"
#include "rpc/session/outbox.h"
#include "rpc/shard/room_copy.h"
#include "rpc/shard/shard_client.h"
#include "rpc/shares.h"

#include <inttypes.h>

enum {
    UNAUTHENTICATED_READ_BYTES = 1 << 10,
    DISCARDED_READ_BYTES = 4 << 20,
    // What a token pays for a connection: its own structures, and a share of its buffers.
    CONNECTION_BYTES = 8 << 10,
};

static ServerCore *core_of(const Session *session) {
    return session->home->core;
}

// Whether the connection may move to that account, which may be the one that it has.
static bool check_connection_share(const Session *session, const Account *account, Error *error) {
    uint64_t most = share_of_connections(&core_of(session)->settings);
    if (!account || account == rights_account(session->rights))
        return true;
    if (most > 0 && atomic_load(&account->connection_count) >= most)
        return error_set(error, ERROR_LIMIT, "token: one may have at most %" PRIu64 " connections",
                         most);
    return account_spare_bytes(account, CHARGE_TRAFFIC) >= CONNECTION_BYTES ||
           account_refuse(account, error);
}

// Takes over the caller's reference. NULL for none.
static void set_rights(Session *session, Rights *rights) {
    const ServerCore *core = core_of(session);
    Account *old_account = rights_account(session->rights);
    Account *account = rights_account(rights);
    if (old_account)
        atomic_fetch_sub(&old_account->connection_count, 1);
    if (account)
        atomic_fetch_add(&account->connection_count, 1);
    charge_set(&session->connection_charge, account, CONNECTION_BYTES);
    rights_release(session->rights);
    session->rights = rights;
    inbox_set_rights(&session->inbox, rights);
    session->hello_deadline_ns =
        rights ? TIME_NEVER : host_now_ns(&core->host) + core->settings.hello_timeout_ns;
}

static void notify_clients(Session *session) {
    for (size_t i = 0; i < session->home->core->settings.shard_count; i++)
        if (session->clients[i])
            shard_client_notify(session->clients[i]);
}

static void detach_clients(Session *session) {
    for (size_t i = 0; i < core_of(session)->settings.shard_count; i++) {
        if (session->clients[i])
            shard_client_post_detach(session->clients[i]);
        session->clients[i] = NULL;
    }
}

static void send_error(Session *session, Bytes method, const Error *error) {
    PacketBuilder event = builder_event(&session->home->scratch.reply, "error");
    builder_add_error(&event, method, error);
    Packet *packet = builder_finish(&event);
    outbox_send_here(session, packet);
    packet_release(packet);
}

static bool has_finished(const Session *session) {
    return session->input_ended && inbox_is_idle(&session->inbox) && session->client_count == 0;
}

static bool awaits_cut_message(const Session *session) {
    return atomic_load(&session->cut) != CUT_NONE && !session->has_seen_cut;
}

// Takes the next step towards finishing or freeing the session, if it is due, and tells the owner.
static void settle(Session *session) {
    if (session->input_ended && inbox_is_idle(&session->inbox))
        detach_clients(session);
    if (session->changed) {
        if (has_finished(session) && session->final_error.code != ERROR_NONE) {
            send_error(session, (Bytes){0}, &session->final_error);
            session->final_error.code = ERROR_NONE;
        }
        session->changed(session->context);
    } else if (has_finished(session) && !awaits_cut_message(session)) {
        inbox_drop_partial_input(&session->inbox);
        set_rights(session, NULL);
        atomic_fetch_sub(&core_of(session)->session_count, 1);
        heap_free(session);
    }
}

static void on_cut(Message *message) {
    Session *session = CONTAINER_OF(message, Session, cut_message);
    bool too_slow = atomic_load(&session->cut) == CUT_TOO_SLOW;
    metric_add(&session->home->metrics, METRIC_DROPPED, 1);
    host_log(&session->home->core->host, LOG_WARN, "client cut off", "peer", session->peer.text,
             "cause", too_slow ? "it does not read what it is sent" : "out of memory");
    session->has_seen_cut = true;
    settle(session);
}

static void on_call_returned(Message *message) {
    Call *call = CONTAINER_OF(message, Call, message);
    Session *session = call->client->session;
    inbox_retire_call(&session->inbox, call);
    settle(session);
}

static void on_client_returned(Message *message) {
    ShardClient *client = CONTAINER_OF(message, ShardClient, detach);
    Session *session = client->session;
    heap_free(client);
    session->client_count--;
    settle(session);
}

static ShardClient *client_on(Session *session, Shard *shard) {
    ShardClient **client = &session->clients[shard->index];
    if (!*client) {
        *client = shard_client_create(session, shard, on_call_returned, on_client_returned);
        session->client_count += *client != NULL;
    }
    return *client;
}

// NULL if memory runs out.
static ShardClient *client_for(Session *session, const Call *call) {
    ServerCore *core = core_of(session);
    if (session->rights && call->method && call->method->target == TARGET_EVERY_SHARD) {
        for (size_t i = 0; i < core->settings.shard_count; i++)
            if (!client_on(session, &core->shards[i]))
                return NULL;
        return session->clients[0];
    }
    // A call without a room goes the way of the one before it, and so is answered after it.
    if (session->rights && call->room_name.text[0])
        session->last_shard = core_shard_of(core, call->room_name.text);
    return client_on(session, session->last_shard);
}

static void post_call(Session *session, ShardClient *client, Call *call) {
    call->rights = rights_retain(session->rights);
    inbox_add_call(&session->inbox, call);
    client_post_call(client, call);
}

// Has every shard end the views that the session's new rights do not cover.
static void review_views(Session *session) {
    for (size_t i = 0; i < core_of(session)->settings.shard_count; i++) {
        if (!session->clients[i])
            continue;
        Call *call = heap_alloc(&core_of(session)->heap, 1, sizeof *call);
        if (!call) {
            outbox_send_here(session, NULL);
            return;
        }
        *call = (Call){.method = &REVIEW_VIEWS_METHOD, .charge.bytes = sizeof *call};
        post_call(session, session->clients[i], call);
    }
}

// This part of `hello` cannot wait for a shard, because the very next message depends on it.
static void greet(Session *session, Call *call) {
    ServerCore *core = core_of(session);
    Bytes token = {0};
    bool has_token = args_bytes(&call->args, "token", &token);
    if (!args_close(&call->args) || core->settings.secret.size == 0 ||
        (!has_token && session->rights))
        return;
    Rights *rights = core->settings.read_token(
        token, core->settings.secret, core->settings.audience,
        core->host.unix_seconds(core->host.context), &core->accounts, &call->error);
    if (rights && !check_connection_share(session, rights_account(rights), &call->error)) {
        rights_release(rights);
        rights = NULL;
    }
    if (!rights) {
        host_log(&core->host, LOG_DEBUG, "token refused", "peer", session->peer.text);
        return;
    }
    if (rights_have_unchecked_audience(rights) &&
        !atomic_exchange(&core->has_warned_of_audience, true))
        host_log(&core->host, LOG_WARN, "a token's aud is not checked", "advice",
                 "give --audience, or tokens that are meant for other services work here too");
    set_rights(session, rights);
    review_views(session);
}

static Session *session_of(Inbox *inbox) {
    return CONTAINER_OF(inbox, Session, inbox);
}

static bool take_call(Inbox *inbox, Call *call) {
    Session *session = session_of(inbox);
    bool is_valid = call->error.code == ERROR_NONE;
    if (is_valid && call->method->target == TARGET_SESSION)
        greet(session, call);
    Call *source = is_valid && method_is_copy(call->method) ? room_copy_split(call) : NULL;
    ShardClient *source_client = source ? client_for(session, source) : NULL;
    ShardClient *client = client_for(session, call);
    if (!client || (source && !source_client)) {
        if (source)
            call_free(source);
        call_free(call);
        outbox_send_here(session, NULL);
        return false;
    }
    if (source) {
        call->copying.partner_shard = source_client->shard;
        source->copying.partner_shard = client->shard;
    }
    post_call(session, client, call);
    if (source)
        post_call(session, source_client, source);
    return true;
}

static void on_input_failed(Inbox *inbox, const Error *error) {
    Session *session = session_of(inbox);
    // A large message may turn out to be bad after the client has finished sending.
    if (session->input_ended && session->final_error.code == ERROR_NONE)
        session->final_error = *error;
    session_fail(session, error);
}

static void on_input_decoded(Inbox *inbox) {
    settle(session_of(inbox));
}

Session *session_open(Shard *home, Peer peer, SessionChanged *changed, void *context) {
    static const InboxOps inbox_ops = {take_call, on_input_failed, on_input_decoded};
    ServerCore *core = home->core;
    Session *session = heap_alloc(
        &core->heap, 1, sizeof *session + core->settings.shard_count * sizeof(ShardClient *));
    if (!session)
        return NULL;
    session->home = session->last_shard = home;
    session->peer = peer;
    session->cut_message.handle = on_cut;
    session->changed = changed;
    session->context = context;
    session->connection_charge.kind = CHARGE_TRAFFIC;
    inbox_init(&session->inbox, &inbox_ops, home);
    STAILQ_INIT(&session->outbox);
    set_rights(session, core->settings.secret.size == 0 ? rights_unlimited() : NULL);
    atomic_fetch_add(&core->session_count, 1);
    metric_add(&home->metrics, METRIC_CLIENTS, 1);
    host_log(&core->host, LOG_DEBUG, "client connected", "peer", peer.text);
    return session;
}

void session_close(Session *session) {
    metric_add(&session->home->metrics, METRIC_CLIENTS, -1);
    host_log(&core_of(session)->host, LOG_DEBUG, "client left", "peer", session->peer.text);
    session->changed = NULL;
    atomic_store(&session->is_closed, true);
    while (session_output(session))
        session_output_sent(session);
    session_end_input(session);
}

SessionState session_state(const Session *session) {
    if (atomic_load(&session->cut) != CUT_NONE)
        return SESSION_CUT;
    return has_finished(session) ? SESSION_FINISHED : SESSION_OPEN;
}

size_t session_read_capacity(const Session *session) {
    if (session->input_ended)
        return DISCARDED_READ_BYTES; // so that a blocked sender goes on to read
    if (session->rights)
        return inbox_read_capacity(&session->inbox);
    size_t in_hand_bytes = session->inbox.pending_bytes + atomic_load(&session->queued_bytes);
    return in_hand_bytes < UNAUTHENTICATED_MESSAGE_BYTES ? UNAUTHENTICATED_READ_BYTES : 0;
}

size_t session_max_message_bytes(const Session *session) {
    return session->inbox.framer.max_bytes;
}

static bool takes_input(const Session *session) {
    return !session->input_ended && session_state(session) != SESSION_CUT;
}

void session_receive(Session *session, const void *bytes, size_t size) {
    if (takes_input(session))
        inbox_receive(&session->inbox, bytes, size);
}

void session_receive_text(Session *session, Output *text, TextReader *read_text) {
    if (takes_input(session))
        inbox_receive_text(&session->inbox, text, read_text);
}

bool session_hold_input(Session *session, size_t bytes, Error *error) {
    return inbox_hold(&session->inbox, bytes, error);
}

bool session_is_midway(const Session *session) {
    return ledge_framer_is_midway(&session->inbox.framer);
}

uint64_t session_message_count(const Session *session) {
    return session->inbox.message_count;
}

void session_stop_long_work(Session *session) {
    if (!atomic_exchange(&session->is_leaving, true))
        notify_clients(session);
}

void session_end_input(Session *session) {
    session->input_ended = true;
    session_stop_long_work(session);
    settle(session);
}

void session_fail(Session *session, const Error *error) {
    if (session->input_ended)
        return;
    session->final_error = *error;
    metric_add(&session->home->metrics, METRIC_DROPPED, 1);
    host_log(&core_of(session)->host, LOG_INFO, "client dismissed", "peer", session->peer.text,
             "cause", error->message);
    session_end_input(session);
}

void session_check_limits(Session *session) {
    const Host *host = &core_of(session)->host;
    Error error;
    outbox_shed_if_needed(session);
    if (session->input_ended)
        return;
    if (session->rights && !rights_check_time(session->rights, host, &error)) {
        set_rights(session, NULL);
        review_views(session);
        send_error(session, bytes_of("hello"), &error);
    } else if (!session->rights && host_now_ns(host) >= session->hello_deadline_ns) {
        error_write(&error, ERROR_UNAUTHENTICATED, "no hello with a valid token came in time");
        session_fail(session, &error);
    }
}

const Packet *session_output(const Session *session) {
    return outbox_first(session);
}

void session_output_sent(Session *session) {
    if (outbox_pop(session))
        notify_clients(session);
}
