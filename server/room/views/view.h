// A view: one stream of events from a room, encoded once for all who subscribe to it.
#pragma once

#include "room/room_state.h"
#include "room/views/contact_feed.h"
#include "room/views/listener.h"
#include "room/views/sprite_feed.h"

#include <sys/queue.h>

typedef struct Subscription {
    Listener *listener;
    struct View *view;
    Label label;
    bool lagged; // it has missed something, and is owed a full picture
    LIST_ENTRY(Subscription) in_view;
} Subscription;

typedef struct View {
    Room *room;
    size_t place; // in the room's views of its topic
    ViewSpec spec;
    Wall *wall;         // retained; that of all its subscribers
    ViewSpec narrowed;  // by wall_narrow
    uint64_t spec_hash; // of the wall too
    bool is_new;        // it has not yet been compared with the room's other views
    bool was_due;       // at the last tick, or it has started afresh since
    LIST_HEAD(, Subscription) subscriptions;
    Subscription *payer; // one pays for all. NULL once it has left, until the next tick
    size_t paid_bytes;
    ContactFeed contacts;
    SpriteFeed sprites;
    CallLogPosition log_start; // of the calls that it has yet to be sent
} View;

// The memory that it holds.
size_t view_bytes(const View *view);

// Sends the event with the subscriber's label added. NULL ends the connection.
void subscription_send(const Subscription *subscription, Packet *event);

// Sends the event to every subscriber, slow or not.
void view_send(const View *view, PacketBuilder *event);

// Starts the view afresh from the room as it is now, and gives the event that says so. Some
// topics have none. False if memory runs out.
bool view_start(View *view, Packet **full_picture);
// As view_start, and sends the event.
void view_restart(View *view);

// Sends what the last tick did, if the view is due. True if the view is then up to date.
bool view_publish_tick(View *view);

// Sends what the view has held back since it was last due. For when no tick may come for a while.
void view_publish_deferred(View *view);

// Sends one subscriber the begins and ends that were waiting for the view to be due.
void view_flush(const Subscription *subscription);
