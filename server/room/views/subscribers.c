#include "room/views/subscribers.h"

#include "room/room_context.h"
#include "room/room_events.h"

#include <assert.h>

// Takes NULL.
static void view_free(View *view) {
    if (!view)
        return;
    view_spec_free(&view->spec);
    contact_feed_free(&view->contacts);
    sprite_feed_free(&view->sprites);
    wall_release(view->wall);
    heap_free(view);
}

static void refund(Listener *listener, size_t bytes) {
    listener->recharge(listener, bytes, 0, &(Error){0});
}

static bool recipient_admits_topic(const Recipient *recipient, Topic topic, Error *error) {
    return wall_admits_topic(recipient->wall, topic, error) &&
           (topic != TOPIC_LOG || recipient->may_snapshot ||
            error_set(error, ERROR_DENIED, "topic: log needs the right to room.snapshot"));
}

// Adds a view to the room, which `payer` pays for and must then join. NULL on failure.
static View *view_create(Room *room, const ViewSpec *spec, Subscription *payer,
                         Packet **full_picture, Error *error) {
    Heap *heap = room->context->traffic_heap;
    ViewArray *views = &room->views[spec->topic];
    Wall *wall = payer->listener->recipient.wall;
    if (!recipient_admits_topic(&payer->listener->recipient, spec->topic, error))
        return NULL;
    View *view = heap_alloc(heap, 1, sizeof *view);
    if (!view) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    *view = (View){.room = room,
                   .place = views->count,
                   .wall = wall_retain(wall),
                   .spec_hash = view_spec_hash(spec) + 2 * wall_hash(wall),
                   .is_new = true,
                   .payer = payer,
                   .contacts.backlog.heap = heap};
    bool is_copied = view_spec_copy(&view->spec, spec, heap);
    view->narrowed = wall_narrow(wall, &view->spec);
    if (!is_copied || !array_reserve(heap, views, views->count + 1) ||
        !view_start(view, full_picture)) {
        view_free(view);
        (void)error_out_of_memory(error);
        return NULL;
    }
    view->paid_bytes = view_bytes(view);
    if (!payer->listener->recharge(payer->listener, 0, view->paid_bytes, error)) {
        packet_release(*full_picture);
        view_free(view);
        return NULL;
    }
    views->items[views->count++] = view;
    return view;
}

static void leave_view(Subscription *subscription) {
    View *view = subscription->view;
    LIST_REMOVE(subscription, in_view);
    if (view->payer == subscription) {
        refund(subscription->listener, view->paid_bytes);
        view->payer = NULL;
        view->paid_bytes = 0;
    }
    if (!LIST_EMPTY(&view->subscriptions))
        return;
    Room *room = view->room;
    ViewArray *views = &room->views[view->spec.topic];
    assert(views->items[view->place] == view);
    View *last = views->items[--views->count];
    views->items[view->place] = last;
    last->place = view->place;
    view_free(view);
    const ViewArray *all = room->views;
    if (all[TOPIC_SPRITES].count + all[TOPIC_CONTACTS].count == 0 && room->history.depth == 0)
        sample_cache_free(&room->cache);
}

static void join_view(Subscription *subscription, View *view) {
    subscription->view = view;
    LIST_INSERT_HEAD(&view->subscriptions, subscription, in_view);
}

static int compare_subscription(const Subscription *subscription, Topic topic, const Label *label) {
    const Label *own = &subscription->label;
    if (subscription->view->spec.topic != topic)
        return subscription->view->spec.topic < topic ? -1 : 1;
    if (own->size != label->size)
        return own->size < label->size ? -1 : 1;
    return memcmp(own->text, label->text, own->size);
}

// NULL if there is none. `place` is its index among the listener's, or where it would be inserted.
static Subscription *subscription_find(const Listener *listener, Topic topic, const Label *label,
                                       size_t *place) {
    size_t low = 0;
    for (size_t high = listener->subscriptions.count; low < high;) {
        *place = low + (high - low) / 2;
        int order = compare_subscription(listener->subscriptions.items[*place], topic, label);
        if (order == 0)
            return listener->subscriptions.items[*place];
        if (order < 0)
            low = *place + 1;
        else
            high = *place;
    }
    *place = low;
    return NULL;
}

static void subscription_end(Subscription *subscription) {
    metric_add(subscription->view->room->context->metrics, METRIC_VIEWS, -1);
    atomic_fetch_sub(subscription->listener->view_count, 1);
    Listener *listener = subscription->listener;
    size_t place;
    subscription_find(listener, subscription->view->spec.topic, &subscription->label, &place);
    Subscription **at = &listener->subscriptions.items[place];
    assert(*at == subscription);
    memmove(at, at + 1, (--listener->subscriptions.count - place) * sizeof(Subscription *));
    leave_view(subscription);
    refund(listener, sizeof *subscription);
    heap_free(subscription);
}

// Ends a subscription that its client may no longer have, and tells the client.
static void subscription_evict(Subscription *subscription, const Error *error) {
    PacketBuilder event = room_event(subscription->view->room, "error");
    builder_add_error(&event, bytes_of("subscribe"), error);
    output_string(builder_key(&event, "topic"), topic_names[subscription->view->spec.topic]);
    Packet *packet = builder_finish(&event);
    subscription_send(subscription, packet);
    packet_release(packet);
    subscription_end(subscription);
}

// Has one subscriber pay for the view as it is now. False if none could, which has freed the view.
static bool view_recharge(View *view) {
    size_t bytes = view_bytes(view);
    while (bytes != view->paid_bytes) {
        Subscription *payer = view->payer ? view->payer : LIST_FIRST(&view->subscriptions);
        bool is_last = payer == LIST_FIRST(&view->subscriptions) && !LIST_NEXT(payer, in_view);
        Error error;
        if (payer->listener->recharge(payer->listener, view->paid_bytes, bytes, &error)) {
            view->payer = payer;
            view->paid_bytes = bytes;
            break;
        }
        subscription_evict(payer, &error);
        if (is_last)
            return false;
    }
    return true;
}

// Gives up the caller's reference to the picture, which may be NULL.
static void send_full_picture(Subscription *subscription, Packet *picture) {
    subscription->lagged = false;
    if (picture)
        subscription_send(subscription, picture);
    packet_release(picture);
}

// Moves a subscriber to a view of its own. A failure changes nothing.
static bool subscription_renew(Subscription *subscription, const ViewSpec *spec, Error *error) {
    Packet *picture;
    View *view = view_create(subscription->view->room, spec, subscription, &picture, error);
    if (!view)
        return false;
    view_flush(subscription);
    leave_view(subscription);
    join_view(subscription, view);
    if (subscription->lagged) {
        PacketBuilder event = room_event(view->room, "lagged");
        output_string(builder_key(&event, "topic"), topic_names[view->spec.topic]);
        view_send(view, &event);
    }
    send_full_picture(subscription, picture);
    return true;
}

static bool subscription_add(Room *room, Listener *listener, const ViewSpec *spec,
                             const Label *label, size_t place, Error *error) {
    Heap *heap = room->context->traffic_heap;
    if (!array_reserve(heap, &listener->subscriptions, listener->subscriptions.count + 1))
        return error_out_of_memory(error);
    Subscription *subscription = heap_alloc(heap, 1, sizeof *subscription);
    if (!subscription)
        return error_out_of_memory(error);
    *subscription = (Subscription){.listener = listener, .label = *label};
    Packet *picture;
    bool is_paid = listener->recharge(listener, 0, sizeof *subscription, error);
    View *view = is_paid ? view_create(room, spec, subscription, &picture, error) : NULL;
    if (!view) {
        refund(listener, is_paid ? sizeof *subscription : 0);
        heap_free(subscription);
        return false;
    }
    Subscription **at = &listener->subscriptions.items[place];
    memmove(at + 1, at, (listener->subscriptions.count++ - place) * sizeof(Subscription *));
    *at = subscription;
    join_view(subscription, view);
    metric_add(room->context->metrics, METRIC_VIEWS, 1);
    send_full_picture(subscription, picture);
    return true;
}

bool subscribers_subscribe(Room *room, Listener *listener, const ViewSpec *spec, const Label *label,
                           Error *error) {
    size_t place;
    Subscription *existing = subscription_find(listener, spec->topic, label, &place);
    if (existing)
        return subscription_renew(existing, spec, error);
    bool has_room = atomic_fetch_add(listener->view_count, 1) < listener->max_views;
    if (has_room && subscription_add(room, listener, spec, label, place, error))
        return true;
    atomic_fetch_sub(listener->view_count, 1);
    return !has_room && error_set(error, ERROR_LIMIT, "a connection may hold at most %zu views",
                                  listener->max_views);
}

void subscribers_unsubscribe(Listener *listener, Topic topic, const Label *label) {
    Subscription *subscription = subscription_find(listener, topic, label, &(size_t){0});
    if (!subscription)
        return;
    view_flush(subscription);
    subscription_end(subscription);
}

// If `met` has an equal view, moves the subscribers to it, which frees `view`, and returns true.
// Otherwise adds `view` to `met`. Every view in `met` is up to date, as `view` must be.
static bool view_merge(View *view, const ViewArray *views, Map *met) {
    view->is_new = false;
    uint32_t place = map_get(met, view->spec_hash);
    if (place == MAP_MISSING || !view_spec_equal(&views->items[place]->spec, &view->spec) ||
        !wall_equal(views->items[place]->wall, view->wall)) {
        map_put(met, view->spec_hash, (uint32_t)view->place);
        return false;
    }
    View *twin = views->items[place];
    Subscription *next = LIST_FIRST(&view->subscriptions);
    for (Subscription *subscription; (subscription = next);) {
        next = LIST_NEXT(subscription, in_view);
        leave_view(subscription);
        join_view(subscription, twin);
    }
    return true;
}

static void publish_topic(RoomContext *context, ViewArray *views) {
    Map *met = &context->scratch->views_met;
    bool merges = false;
    for (size_t i = 0; i < views->count && !merges; i++)
        merges = views->items[i]->is_new;
    merges = merges && map_reserve(context->traffic_heap, met, views->count);
    for (size_t i = 0; i < views->count;) {
        View *view = views->items[i];
        bool is_level = view_publish_tick(view);
        // A view that ends leaves its place to the last one.
        if (view_recharge(view) && !(is_level && merges && view_merge(view, views, met)))
            i++;
    }
    if (merges)
        map_clear(met);
}

void subscribers_publish_tick(Room *room) {
    room->context->scratch->contacts.index.is_current = false;
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++)
        publish_topic(room->context, &room->views[topic]);
    call_log_clear(&room->log);
}

void subscribers_publish_clock(Room *room) {
    const ViewArray *views = &room->views[TOPIC_CLOCK];
    for (size_t i = 0; i < views->count; i++) {
        PacketBuilder event = room_event(room, "clock");
        room_add_clock(room, views->items[i]->wall, &event);
        view_send(views->items[i], &event);
    }
}

void subscribers_flush_topic(Room *room, Topic topic) {
    const ViewArray *views = &room->views[topic];
    for (size_t i = 0; i < views->count; i++)
        view_publish_deferred(views->items[i]);
}

void subscribers_flush(Room *room) {
    subscribers_flush_topic(room, TOPIC_CONTACTS);
    subscribers_flush_topic(room, TOPIC_SPRITES);
}

void subscribers_restart(Room *room) {
    for (Topic topic = TOPIC_CONTACTS; topic < TOPIC_COUNT; topic++) {
        const ViewArray *views = &room->views[topic];
        for (size_t i = 0; i < views->count;) {
            view_restart(views->items[i]);
            i += view_recharge(views->items[i]);
        }
    }
}

void subscribers_remove_all(Room *room) {
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        ViewArray *views = &room->views[topic];
        while (views->count > 0)
            subscription_end(LIST_FIRST(&views->items[0]->subscriptions));
        array_free(views);
    }
}

void listener_catch_up(Listener *listener) {
    for (size_t i = listener->subscriptions.count; i-- > 0;) {
        Subscription *subscription = listener->subscriptions.items[i];
        Error error;
        if (!subscription->lagged || listener->is_behind(listener) ||
            subscription_renew(subscription, &subscription->view->spec, &error))
            continue;
        if (error_is_out_of_memory(&error))
            listener->send(listener, NULL);
        else
            subscription_evict(subscription, &error);
    }
}

void listener_apply_rights(Listener *listener) {
    for (size_t i = listener->subscriptions.count; i-- > 0;) {
        Subscription *subscription = listener->subscriptions.items[i];
        Error error;
        const View *view = subscription->view;
        if (!recipient_admits_topic(&listener->recipient, view->spec.topic, &error) ||
            (!wall_equal(view->wall, listener->recipient.wall) &&
             !subscription_renew(subscription, &view->spec, &error)))
            subscription_evict(subscription, &error);
    }
}

void listener_leave(Listener *listener) {
    while (listener->subscriptions.count > 0)
        subscription_end(listener->subscriptions.items[listener->subscriptions.count - 1]);
    array_free(&listener->subscriptions);
}
