// Who subscribes to a room, and through which views.
//
// A subscription starts with a view of its own, because its full picture is of this very
// generation, which other views have not yet been told of. When it is next due it is level with any
// equal view, and the two become one. A reader that has lagged starts again in the same way.
#pragma once

#include "room/views/view.h"

// Replaces any of the same topic and label, and sends the full picture. All or nothing.
bool subscribers_subscribe(Room *room, Listener *listener, const ViewSpec *spec, const Label *label,
                           Error *error);
// Passes over a view that is not there.
void subscribers_unsubscribe(Room *room, Listener *listener, Topic topic, const Label *label);

void subscribers_publish_tick(Room *room);
// Sends the clock state to its subscribers, whatever their rates.
void subscribers_publish_clock(Room *room);
// Sends an event once to each client that has any view of the room.
void subscribers_notify(Room *room, PacketBuilder *event);
// Sends the begins, ends and sprites that are waiting for their views to be due.
void subscribers_flush(Room *room);
// The same, of one topic alone.
void subscribers_flush_topic(Room *room, Topic topic);
// Sends every view a full picture.
void subscribers_restart(Room *room);
// Ends every subscription without a word.
void subscribers_remove_all(Room *room);

// Sends `lagged` and a full picture for each of its views that has missed something.
void listener_catch_up(Listener *listener);

typedef bool RoomFilter(const void *context, const char *room);
// Ends its subscriptions without a word, except in rooms that `keeps` accepts. That may be NULL.
void listener_leave(Listener *listener, RoomFilter *keeps, const void *context);
