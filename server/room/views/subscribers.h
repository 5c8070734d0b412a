// Who subscribes to a room, and through which views.
//
// Subscribers with equal specs share one view, so that its events are encoded once. A new
// subscription still starts with a view of its own, because its full picture shows the room as it
// is now, and the other views may be some calls or ticks behind that. When it is next due it is
// level with any equal view, and the two are merged. A reader that has lagged restarts likewise.
#pragma once

#include "room/views/view.h"

// Replaces any of the same topic and label, and sends the full picture. All or nothing.
bool subscribers_subscribe(Room *room, Listener *listener, const ViewSpec *spec, const Label *label,
                           Error *error);
// Does nothing if there is no such subscription.
void subscribers_unsubscribe(Listener *listener, Topic topic, const Label *label);

void subscribers_publish_tick(Room *room);
// Sends the clock state to its subscribers, whatever their rates.
void subscribers_publish_clock(Room *room);
// Sends an event to every view of a topic: unless `to` is NULL, only where it reaches that player.
void subscribers_publish(Room *room, Topic topic, PacketBuilder *event, const uint64_t *to);
// What an event is about. A walled client gets it only if it is that player, or sees both sprites.
typedef struct Subject {
    const uint64_t *player; // or NULL
    uint32_t a, b;          // from the last tick's reports, or 0
    bool is_concealed;      // it is for walled clients alone, in place of a fuller event
} Subject;

// Sends an event once to each client that has any view of the room. With no subject, walls let it
// pass.
void subscribers_notify(Room *room, PacketBuilder *event, const Subject *subject);
// Sends the begins, ends and sprites that are waiting for their views to be due.
void subscribers_flush(Room *room);
// As subscribers_flush, for one topic.
void subscribers_flush_topic(Room *room, Topic topic);
// Sends every view a full picture.
void subscribers_restart(Room *room);
// Ends every subscription, and sends no event.
void subscribers_remove_all(Room *room);

// Sends `lagged` and a full picture for each of the listener's views that has missed an event.
void listener_catch_up(Listener *listener);
// After its recipient has changed: ends the views that it may no longer have, and restarts those
// whose wall is no longer the listener's.
void listener_apply_rights(Listener *listener);
// Ends the listener's subscriptions, and sends no event.
void listener_leave(Listener *listener);
