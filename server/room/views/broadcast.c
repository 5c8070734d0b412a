// Events that are encoded once for a whole room, and go to those who may have them.
#include "room/room_context.h"
#include "room/views/subscribers.h"

void subscribers_publish(Room *room, Topic topic, PacketBuilder *event, const uint64_t *to) {
    const ViewArray *views = &room->views[topic];
    if (views->count == 0)
        return;
    metric_add(room->context->metrics, METRIC_VIEW_EVENTS, 1);
    Packet *packet = builder_finish(event);
    for (size_t i = 0; i < views->count; i++) {
        Subscription *subscription;
        LIST_FOREACH(subscription, &views->items[i]->subscriptions, in_view) {
            const Recipient *recipient = &subscription->listener->recipient;
            if (topic == TOPIC_PRINT && recipient->wall)
                continue; // prints are for debugging, and may tell of anything
            if (!to || recipient->is_everyone || recipient_is_player(recipient, *to))
                subscription_send(subscription, packet);
        }
    }
    packet_release(packet);
}

typedef struct Telling {
    Packet *packet;
    const Subject *subject;
} Telling;

typedef void SubscriptionVisitor(Subscription *subscription, const Telling *telling);

static void visit_subscriptions(Room *room, SubscriptionVisitor *visit, const Telling *telling) {
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        const ViewArray *views = &room->views[topic];
        for (size_t i = 0; i < views->count; i++) {
            Subscription *subscription;
            LIST_FOREACH(subscription, &views->items[i]->subscriptions, in_view) {
                visit(subscription, telling);
            }
        }
    }
}

static bool passes_wall(Room *room, const Recipient *recipient, const Subject *subject) {
    if (!subject)
        return true;
    if (!recipient->wall)
        return !subject->is_concealed;
    if (subject->player)
        return recipient_is_player(recipient, *subject->player);
    Sight sight = sight_of(room, recipient->wall);
    return subject->a != 0 && sight_holds_reported(&sight, subject->a) &&
           sight_holds_reported(&sight, subject->b);
}

static void tell_once(Subscription *subscription, const Telling *telling) {
    Listener *listener = subscription->listener;
    if (!listener->told &&
        passes_wall(subscription->view->room, &listener->recipient, telling->subject))
        listener->send(listener, telling->packet);
    listener->told = true;
}

static void forget_telling(Subscription *subscription,
                           const Telling *telling __attribute__((unused))) {
    subscription->listener->told = false;
}

void subscribers_notify(Room *room, PacketBuilder *event, const Subject *subject) {
    Packet *packet = builder_finish(event);
    visit_subscriptions(room, tell_once, &(Telling){packet, subject});
    visit_subscriptions(room, forget_telling, NULL);
    packet_release(packet);
}
