// Opening, changing, ticking and closing a room. Its simulation changes only in room_apply,
// room_tick and room_restore, which keep the views, the history and the recorder in step with it.
#pragma once

#include "room/room_context.h"
#include "room/room_events.h"
#include "room/views/subscribers.h"

// Makes a paused room, and takes over the simulation: if memory runs out, it
// destroys that and returns NULL.
Room *room_create(RoomContext *context, const RoomName *name, Sim *sim, uint32_t history_ticks);
// Seals the recording, sends the subscribers `closed`, and destroys the room.
void room_close(Room *room);
// Frees the room without an event. Its recording stays open, so it reopens at the next start.
void room_destroy(Room *room);

// Returns false for playback rooms, which are read-only.
bool room_accepts_changes(const Room *room, Error *error);
// Applies a command as sim_apply does, and records it.
bool room_apply(Room *room, Command *command, Walk *walk, Error *error);
// Runs one tick and sends its events. After a failure the room is paused, with its `fault` set.
// `stepper` is a Listener's `client`, or NULL for a tick that came due.
bool room_tick(Room *room, const void *stepper);
// Replaces the room's simulation with `sim`, which it takes over, and restarts every view.
void room_restore(Room *room, Sim *sim);

// Fails with ERROR_DENIED for a banned player. Otherwise begins to track the sprite that the
// recipient's wall follows, and fails only if memory runs out.
bool room_admit(Room *room, const Recipient *recipient, Error *error);
// room_ban cannot fail after this has succeeded.
bool room_reserve_ban(Room *room);
// A ban is not state: it lasts while the room is open, whatever is restored.
void room_ban(Room *room, uint64_t player);

void room_pause(Room *room);
void room_resume(Room *room);
void room_scale(Room *room, double scale);
