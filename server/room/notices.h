// Turns what a tick or a call has to tell into events.
#pragma once

#include "room/room_state.h"

// Sends the `error`, `message`, `print` and `players` events of the last tick or call.
void notices_publish(Room *room);
// Sends the last tick's `escaped` and `broken` events.
void notices_publish_reports(Room *room);
// After a restore: tells of each player who is in only one of the old state and the present one.
void notices_publish_player_changes(Room *room, const GameState *old);
