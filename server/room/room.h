// Opening, changing, ticking and closing a room. Its simulation changes only in room_apply,
// room_tick and room_restore, which keep the views, the history and the recorder in step with it.
#pragma once

#include "room/room_events.h"
#include "room/room_table.h"
#include "room/views/subscribers.h"

// Paused. The name must be free. It takes over the simulation, and destroys it if memory runs out.
Room *room_create(RoomTable *table, const RoomName *name, Sim *sim, uint32_t history_ticks);
// Tells the subscribers, then destroys it.
void room_close(Room *room);
void room_destroy(Room *room);

// A playback does not.
bool room_accepts_changes(const Room *room, Error *error);
// As sim_apply.
bool room_apply(Room *room, Command *command, Walk *walk, Error *error);
// Runs one tick and sends its events. After a failure the room is paused, with its `fault` set.
// `stepper` is NULL for a tick that came due.
bool room_tick(Room *room, const Listener *stepper);
// Takes over the simulation in place of its own.
void room_restore(Room *room, Sim *sim);

void room_pause(Room *room);
void room_resume(Room *room);
void room_scale(Room *room, double scale);
