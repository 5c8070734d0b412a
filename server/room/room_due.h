// The work that a room has without any call: its ticks, and its recorder's writes.
#pragma once

#include "room/room_state.h"

// When a tick or a write is next due, or TIME_NEVER.
int64_t room_due_ns(const Room *room);
// Does what is due at `now_ns`, which is at most one tick. True if a tick was due.
bool room_run_due(Room *room, int64_t now_ns);
