// What a room says about itself: its clock state, and the fields that start each of its events.
#pragma once

#include "room/clock_state.h"
#include "room/room_state.h"

ClockState room_clock_state(const Room *room);

// Starts an event from this room, with `room` and `tick`.
PacketBuilder room_event(const Room *room, const char *method);
// Adds the rest of the clock state to such an event.
void room_add_clock(const Room *room, const Wall *wall, PacketBuilder *event);
