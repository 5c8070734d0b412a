#include "rpc/session/session_link.h"

// Many tiny packets cost more than their bytes.
static size_t cost_of(const Packet *packet) {
    return sizeof(Delivery) + packet->size;
}

static void on_cut(Message *message) {
    Session *session = CONTAINER_OF(message, Session, cut_message);
    bool too_slow = atomic_load(&session->cut) == CUT_TOO_SLOW;
    metric_add(&session->home->table.metrics, METRIC_DROPPED, 1);
    host_log(&session->home->core->host, LOG_WARN, "client cut off", "peer", session->peer.text,
             "cause", too_slow ? "it does not read what it is sent" : "out of memory");
    session->cut_message.handle = NULL;
    session_settle(session);
}

static void cut_off(Session *session, Cut cause) {
    Cut none = CUT_NONE;
    if (!atomic_compare_exchange_strong(&session->cut, &none, cause))
        return;
    session->cut_message.handle = on_cut;
    shard_post(session->home, &session->cut_message);
}

static void delivery_free(Delivery *delivery) {
    atomic_fetch_sub(&delivery->session->queued_bytes, cost_of(delivery->packet));
    if (!delivery->is_exempt)
        atomic_fetch_sub(&delivery->session->overdue_bytes, cost_of(delivery->packet));
    packet_release(delivery->packet);
    heap_free(delivery);
}

static void on_delivery(Message *message) {
    Delivery *delivery = CONTAINER_OF(message, Delivery, message);
    Session *session = delivery->session;
    if (!session->changed) {
        delivery_free(delivery);
        return;
    }
    STAILQ_INSERT_TAIL(&session->outbox, delivery, in_outbox);
    session->changed(session->context);
}

void session_link_shed_if_needed(Session *session) {
    ServerCore *core = session->home->core;
    size_t limit_bytes = core->heap.limit_bytes;
    if (atomic_load(&session->queued_bytes) > session_link_low_bytes(session) && limit_bytes > 0 &&
        atomic_load(&core->heap.used_bytes) > limit_bytes - limit_bytes / 8)
        cut_off(session, CUT_TOO_SLOW);
}

// NULL if the session has been cut off, now or before.
static Delivery *delivery_create(Session *session, Packet *packet) {
    session_link_shed_if_needed(session);
    if (atomic_load(&session->cut) != CUT_NONE)
        return NULL;
    ServerCore *core = session->home->core;
    size_t low_bytes = session_link_low_bytes(session);
    bool keeps_up = atomic_load(&session->queued_bytes) <= low_bytes;
    // A client that keeps up may be sent a single message of any size.
    if (packet && !keeps_up &&
        atomic_load(&session->overdue_bytes) + packet->size > core->settings.max_queue_bytes) {
        cut_off(session, CUT_TOO_SLOW);
        return NULL;
    }
    Delivery *delivery = packet ? heap_resize(&core->heap, NULL, 1, sizeof *delivery) : NULL;
    if (!delivery) {
        cut_off(session, CUT_NO_MEMORY);
        return NULL;
    }
    *delivery = (Delivery){.message.handle = on_delivery,
                           .session = session,
                           .packet = packet_retain(packet),
                           .is_exempt = keeps_up && packet->size > low_bytes};
    if (!delivery->is_exempt)
        atomic_fetch_add(&session->overdue_bytes, cost_of(packet));
    atomic_fetch_add(&session->queued_bytes, cost_of(packet));
    return delivery;
}

void session_link_send(Session *session, Packet *packet) {
    Delivery *delivery = delivery_create(session, packet);
    if (delivery)
        shard_post(session->home, &delivery->message);
}

void session_link_send_here(Session *session, Packet *packet) {
    Delivery *delivery = delivery_create(session, packet);
    if (delivery)
        on_delivery(&delivery->message);
}

bool session_link_is_heard(const Session *session) {
    return !atomic_load(&session->is_closed) && atomic_load(&session->cut) == CUT_NONE;
}

size_t session_link_low_bytes(const Session *session) {
    const CoreSettings *settings = &session->home->core->settings;
    bool lags_first = settings->lag_bytes < settings->max_queue_bytes;
    return (lags_first ? settings->lag_bytes : settings->max_queue_bytes) / 4;
}

bool session_link_is_over(Session *session, size_t bytes) {
    if (atomic_load(&session->overdue_bytes) <= bytes)
        return false;
    atomic_store(&session->is_awaited, true);
    // If the queue emptied just before the flag was set, no notify will come.
    return atomic_load(&session->overdue_bytes) > bytes;
}

void session_link_notify_clients(Session *session) {
    for (size_t i = 0; i < session->home->core->settings.shard_count; i++)
        if (session->clients[i])
            shard_client_notify(session->clients[i]);
}

const Packet *session_output(const Session *session) {
    return STAILQ_EMPTY(&session->outbox) ? NULL : STAILQ_FIRST(&session->outbox)->packet;
}

void session_output_sent(Session *session) {
    Delivery *delivery = STAILQ_FIRST(&session->outbox);
    STAILQ_REMOVE_HEAD(&session->outbox, in_outbox);
    delivery_free(delivery);
    if (atomic_load(&session->is_awaited) &&
        atomic_load(&session->queued_bytes) <= session_link_low_bytes(session)) {
        atomic_store(&session->is_awaited, false);
        session_link_notify_clients(session);
    }
}

static void on_call_returned(Message *message) {
    Call *call = CONTAINER_OF(message, Call, message);
    Session *session = call->client->session;
    session->pending_bytes -= call->cost_bytes;
    call_free(call);
    session_settle(session);
}

void session_link_return_call(Call *call) {
    call->message.handle = on_call_returned;
    shard_post(call->client->session->home, &call->message);
}

static void on_client_returned(Message *message) {
    ShardClient *client = CONTAINER_OF(message, ShardClient, detach);
    Session *session = client->session;
    heap_free(client);
    session->client_count--;
    session_settle(session);
}

void session_link_return_client(ShardClient *client) {
    client->detach.handle = on_client_returned;
    shard_post(client->session->home, &client->detach);
}
