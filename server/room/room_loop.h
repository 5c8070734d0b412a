// Runs the rooms of one worker: their ticks, and their recorders' writes, as each comes due.
#pragma once

#include "room/room_table.h"

// When a tick or a recorder is next due, or TIME_NEVER.
int64_t room_loop_deadline_ns(const RoomTable *table);
// Runs the ticks that are due, the longest overdue first, and starts none after `until_ns`.
void room_loop_run(RoomTable *table, int64_t until_ns);
// Destroys the rooms that are left, and frees the table.
void room_loop_stop(RoomTable *table);
