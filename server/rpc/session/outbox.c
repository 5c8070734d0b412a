#include "rpc/session/outbox.h"

#include <assert.h>

enum {
    // What any reader may leave unread, whatever else its token holds.
    SLACK_BYTES = 32 << 10,
};

typedef struct Delivery {
    Message message;
    STAILQ_ENTRY(Delivery) in_outbox;
    Session *session;
    Packet *packet;
    Charge charge;
    bool is_exempt; // from `overdue_bytes`
} Delivery;

// Many tiny packets cost more than their bytes.
static size_t cost_of(const Packet *packet) {
    return sizeof(Delivery) + packet->size;
}

static void cut_off(Session *session, Cut cause) {
    Cut none = CUT_NONE;
    if (!atomic_compare_exchange_strong(&session->cut, &none, cause))
        return;
    shard_post(session->home, &session->cut_message);
}

static void delivery_free(Delivery *delivery) {
    atomic_fetch_sub(&delivery->session->queued_bytes, cost_of(delivery->packet));
    if (!delivery->is_exempt)
        atomic_fetch_sub(&delivery->session->overdue_bytes, cost_of(delivery->packet));
    charge_end(&delivery->charge);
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

void outbox_shed_if_needed(Session *session) {
    ServerCore *core = session->home->core;
    size_t limit_bytes = core->heap.limit_bytes;
    if (atomic_load(&session->queued_bytes) > outbox_low_bytes(session) && limit_bytes > 0 &&
        atomic_load(&core->heap.used_bytes) > limit_bytes - limit_bytes / 8)
        cut_off(session, CUT_TOO_SLOW);
}

// NULL if the session has been cut off, now or before.
static Delivery *delivery_create(Session *session, Packet *packet, Account *account) {
    outbox_shed_if_needed(session);
    if (account && atomic_load(&session->overdue_bytes) > 2 * SLACK_BYTES &&
        account_spare_bytes(account, CHARGE_TRAFFIC) == 0)
        cut_off(session, CUT_TOO_SLOW);
    if (atomic_load(&session->cut) != CUT_NONE)
        return NULL;
    ServerCore *core = session->home->core;
    size_t low_bytes = outbox_low_bytes(session);
    size_t queued_bytes = atomic_load(&session->queued_bytes);
    bool keeps_up = queued_bytes <= low_bytes;
    // A client that keeps up may be sent a single message of any size.
    if (packet && !keeps_up &&
        atomic_load(&session->overdue_bytes) + packet->size > core->settings.max_queue_bytes) {
        cut_off(session, CUT_TOO_SLOW);
        return NULL;
    }
    bool is_exempt =
        packet && ((keeps_up && packet->size > low_bytes) ||
                   (account && queued_bytes <= SLACK_BYTES && packet->size > SLACK_BYTES));
    Delivery *delivery = packet ? heap_resize(&core->heap, NULL, 1, sizeof *delivery) : NULL;
    if (!delivery) {
        cut_off(session, CUT_NO_MEMORY);
        return NULL;
    }
    *delivery = (Delivery){.message.handle = on_delivery,
                           .session = session,
                           .packet = packet_retain(packet),
                           .charge.kind = CHARGE_TRAFFIC,
                           .is_exempt = is_exempt};
    charge_set(&delivery->charge, account, cost_of(packet));
    if (!delivery->is_exempt)
        atomic_fetch_add(&session->overdue_bytes, cost_of(packet));
    atomic_fetch_add(&session->queued_bytes, cost_of(packet));
    return delivery;
}

void outbox_send(Session *session, Packet *packet, Account *account) {
    Delivery *delivery = delivery_create(session, packet, account);
    if (delivery)
        shard_post(session->home, &delivery->message);
}

void outbox_send_here(Session *session, Packet *packet) {
    Delivery *delivery = delivery_create(session, packet, NULL);
    if (delivery)
        on_delivery(&delivery->message);
}

bool outbox_is_open(const Session *session) {
    return !atomic_load(&session->is_closed) && atomic_load(&session->cut) == CUT_NONE;
}

size_t outbox_low_bytes(const Session *session) {
    const CoreSettings *settings = &session->home->core->settings;
    bool lags_first = settings->lag_bytes < settings->max_queue_bytes;
    return (lags_first ? settings->lag_bytes : settings->max_queue_bytes) / 4;
}

bool outbox_is_over(Session *session, size_t bytes) {
    if (atomic_load(&session->overdue_bytes) <= bytes)
        return false;
    atomic_store(&session->is_awaited, true);
    // If the queue emptied just before the flag was set, no notify will come.
    return atomic_load(&session->overdue_bytes) > bytes;
}

bool outbox_is_behind(Session *session, const Account *account) {
    size_t lag_bytes = session->home->core->settings.lag_bytes;
    bool is_short =
        account && account_spare_bytes(account, CHARGE_TRAFFIC) < atomic_load(&account->used_bytes);
    return outbox_is_over(session, is_short && lag_bytes > SLACK_BYTES ? SLACK_BYTES : lag_bytes);
}

const Packet *outbox_first(const Session *session) {
    return STAILQ_EMPTY(&session->outbox) ? NULL : STAILQ_FIRST(&session->outbox)->packet;
}

bool outbox_pop(Session *session) {
    Delivery *delivery = STAILQ_FIRST(&session->outbox);
    assert(delivery);
    STAILQ_REMOVE_HEAD(&session->outbox, in_outbox);
    delivery_free(delivery);
    bool has_caught_up = atomic_load(&session->is_awaited) &&
                         atomic_load(&session->queued_bytes) <= outbox_low_bytes(session);
    if (has_caught_up)
        atomic_store(&session->is_awaited, false);
    return has_caught_up;
}
