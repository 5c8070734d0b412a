#include "room/views/view.h"

#include "room/room_context.h"
#include "room/room_events.h"
#include "sim/snapshot/snapshot.h"

size_t view_bytes(const View *view) {
    return sizeof *view + view->spec.ids.capacity * sizeof(uint32_t) +
           view->sprites.known.capacity * sizeof(SpriteSample) + view->sprites.strayed.capacity +
           view->contacts.open.capacity * sizeof(uint64_t) + view->contacts.backlog.capacity;
}

// Copies the event and adds `as`, which is far cheaper than encoding it again. NULL if memory
// runs out.
static Packet *with_label(const Subscription *subscription, Packet *event) {
    const Label *label = &subscription->label;
    if (!event || label->size == 0)
        return event ? packet_retain(event) : NULL;
    PacketBuilder builder =
        builder_reopen(&subscription->view->room->context->scratch->event, event);
    output_text(builder_key(&builder, "as"), (Bytes){label->text, label->size});
    return builder_finish(&builder);
}

void subscription_send(const Subscription *subscription, Packet *event) {
    Packet *labelled = with_label(subscription, event);
    subscription->listener->send(subscription->listener, labelled);
    packet_release(labelled);
}

static PacketBuilder topic_event(const View *view) {
    return room_event(view->room, topic_names[view->spec.topic]);
}

static Packet *finish(const View *view, PacketBuilder *event) {
    metric_add(view->room->context->metrics, METRIC_VIEW_EVENTS, 1);
    return builder_finish(event);
}

typedef enum Readers {
    READERS_TIMELY = 1 << 0,
    READERS_LAGGED = 1 << 1,
} Readers;

// Gives up the caller's reference.
static void send_packet(const View *view, Readers readers, Packet *packet) {
    const Label *label = NULL;
    Packet *labelled = NULL; // neighbours with the same label share it
    Subscription *subscription;
    LIST_FOREACH(subscription, &view->subscriptions, in_view) {
        if (!(readers & (subscription->lagged ? READERS_LAGGED : READERS_TIMELY)))
            continue;
        if (!label || !label_equal(label, &subscription->label)) {
            label = &subscription->label;
            packet_release(labelled);
            labelled = with_label(subscription, packet);
        }
        subscription->listener->send(subscription->listener, labelled);
    }
    packet_release(labelled);
    packet_release(packet);
}

void view_send(const View *view, PacketBuilder *event) {
    send_packet(view, READERS_TIMELY | READERS_LAGGED, finish(view, event));
}

// Marks the slow readers as lagged, and returns the kinds of reader that the view has.
static Readers sort_readers(const View *view) {
    Readers readers = 0;
    Subscription *subscription;
    LIST_FOREACH(subscription, &view->subscriptions, in_view) {
        Listener *listener = subscription->listener;
        if (!subscription->lagged && listener->client != view->room->stepper &&
            listener->is_behind(listener)) {
            subscription->lagged = true;
            metric_add(view->room->context->metrics, METRIC_LAGGED, 1);
        }
        readers |= subscription->lagged ? READERS_LAGGED : READERS_TIMELY;
    }
    return readers;
}

static ContactPass contact_pass(View *view) {
    const Room *room = view->room;
    Sight sight = sight_of(view->room, view->wall);
    return (ContactPass){
        &view->contacts, &view->narrowed,    sight_view_region(&sight, &view->narrowed),
        sight,           sim_now(room->sim), &room->context->scratch->contacts,
        &room->pre_edit};
}

static FeedStatus write_sprites(View *view, PacketBuilder *event) {
    Sight sight = sight_of(view->room, view->wall);
    return sprite_feed_write(&view->sprites, &view->narrowed, &sight,
                             &view->room->context->scratch->sprites, event);
}

static void write_snapshot(View *view, PacketBuilder *event) {
    view->log_start = call_log_end(&view->room->log);
    output_hash(builder_key(event, "hash"), sim_hash(view->room->sim));
    Output snapshot = {.heap = view->room->context->traffic_heap};
    snapshot_write(&snapshot, view->room->sim);
    Output *out = builder_key(event, "snapshot");
    output_bin(out, output_bytes(&snapshot));
    out->failed |= snapshot.failed;
    output_free(&snapshot);
}

static bool write_full_picture(View *view, PacketBuilder *event) {
    if (view->spec.topic == TOPIC_LOG) {
        write_snapshot(view, event);
        return true;
    }
    if (view->spec.topic == TOPIC_CLOCK) {
        room_add_clock(view->room, view->wall, event);
        return true;
    }
    if (view->spec.topic == TOPIC_SPRITES) {
        samples_clear(&view->sprites.known);
        return write_sprites(view, event) != FEED_NO_MEMORY;
    }
    ContactPass pass = contact_pass(view);
    if (!contact_feed_gather_current(&pass))
        return false;
    contact_feed_write(&pass, true, event);
    return true;
}

bool view_start(View *view, Packet **full_picture) {
    *full_picture = NULL;
    view->was_due = true;
    if (!topic_has_picture(view->spec.topic))
        return true;
    PacketBuilder event = topic_event(view);
    output_bool(builder_key(&event, "full"), true);
    if (write_full_picture(view, &event))
        *full_picture = finish(view, &event);
    return *full_picture != NULL;
}

void view_restart(View *view) {
    Readers readers = sort_readers(view);
    // A slow reader gets its full picture when it has caught up. Contacts cannot wait, because the
    // ends that it is still sent must have begins.
    if (view->spec.topic != TOPIC_CONTACTS)
        readers &= READERS_TIMELY;
    if (readers == 0)
        return;
    Packet *picture;
    view_start(view, &picture);
    send_packet(view, readers, picture);
}

static void send_contacts(const View *view, const ContactPass *pass, Readers readers) {
    if (readers == 0 || pass->scratch->news.count + pass->feed->backlog_count == 0)
        return;
    PacketBuilder event = topic_event(view);
    if (contact_feed_write(pass, readers == READERS_TIMELY, &event) > 0)
        send_packet(view, readers, finish(view, &event));
}

static bool publish_contacts(View *view, bool is_due) {
    ContactPass pass = contact_pass(view);
    bool sends = is_due || contact_feed_is_full(&pass);
    Readers readers = sends ? sort_readers(view) : 0;
    if (!contact_feed_gather_tick(&pass, is_due && readers & READERS_TIMELY) ||
        (!sends && !contact_feed_defer(&pass))) {
        send_packet(view, READERS_TIMELY | READERS_LAGGED, NULL);
        return false;
    }
    if (!sends)
        return false;
    send_contacts(view, &pass, readers & READERS_TIMELY);
    send_contacts(view, &pass, readers & READERS_LAGGED);
    contact_feed_clear_backlog(&view->contacts);
    return true;
}

static bool publish_sprites(View *view) {
    PacketBuilder event = topic_event(view);
    FeedStatus status = write_sprites(view, &event);
    if (status != FEED_QUIET)
        send_packet(view, READERS_TIMELY, status == FEED_NEWS ? finish(view, &event) : NULL);
    return status != FEED_NO_MEMORY;
}

static bool publish_log(View *view) {
    const Room *room = view->room;
    if (room->log.has_gap) {
        view_restart(view);
    } else if (sort_readers(view) & READERS_TIMELY) {
        PacketBuilder event = topic_event(view);
        output_hash(builder_key(&event, "hash"), sim_hash(room->sim));
        call_log_write(builder_key(&event, "calls"), &room->log, view->log_start,
                       view->spec.packed);
        send_packet(view, READERS_TIMELY, finish(view, &event));
    }
    view->log_start = (CallLogPosition){0};
    return true;
}

static void note_strays(View *view) {
    Sight sight = sight_of(view->room, view->wall);
    if (!sprite_feed_note_strays(&view->sprites, &sight, view->room->context->traffic_heap))
        send_packet(view, READERS_TIMELY, NULL);
}

static void publish_timers(const View *view) {
    const NoticeArray *notices = sim_notices(view->room->sim);
    for (size_t i = 0; i < notices->count; i++) {
        if (notices->items[i].kind != NOTICE_TIMER)
            continue;
        PacketBuilder event = topic_event(view);
        output_string(builder_key(&event, "name"), notices->items[i].timer);
        view_send(view, &event);
    }
}

bool view_publish_tick(View *view) {
    const Room *room = view->room;
    Topic topic = view->spec.topic;
    if (topic == TOPIC_TIMER)
        publish_timers(view);
    if (!topic_has_picture(topic))
        return true;
    if (topic == TOPIC_LOG)
        return publish_log(view);
    view->was_due = view_spec_is_due(&view->spec, sim_now(room->sim), room->clock.rate);
    if (topic == TOPIC_CONTACTS)
        return publish_contacts(view, view->was_due);
    if (topic == TOPIC_SPRITES && view->wall)
        note_strays(view);
    if (!view->was_due || !(sort_readers(view) & READERS_TIMELY))
        return false;
    if (topic == TOPIC_SPRITES)
        return publish_sprites(view);
    PacketBuilder event = topic_event(view);
    room_add_clock(room, view->wall, &event);
    send_packet(view, READERS_TIMELY, finish(view, &event));
    return true;
}

// NULL if memory runs out.
static Packet *backlog_event(View *view) {
    ContactPass pass = contact_pass(view);
    pass.scratch->news.count = 0;
    PacketBuilder event = topic_event(view);
    contact_feed_write(&pass, false, &event);
    return view->contacts.backlog.failed ? NULL : finish(view, &event);
}

void view_publish_deferred(View *view) {
    if (view->contacts.backlog_count > 0) {
        send_packet(view, READERS_TIMELY | READERS_LAGGED, backlog_event(view));
        contact_feed_clear_backlog(&view->contacts);
    }
    if (view->spec.topic == TOPIC_SPRITES && !view->was_due && sort_readers(view) & READERS_TIMELY)
        publish_sprites(view);
    view->was_due = true;
}

void view_flush(const Subscription *subscription) {
    if (subscription->view->contacts.backlog_count == 0)
        return;
    Packet *packet = backlog_event(subscription->view);
    subscription_send(subscription, packet);
    packet_release(packet);
}
