// A room: a simulation, and all around it that is not hashed. The simulation changes only in
// room_apply, room_tick and room_restore.
#pragma once

#include "room/clock_state.h"
#include "room/history/history.h"
#include "room/room_table.h"
#include "room/tick_clock.h"
#include "room/views/subscribers.h"
#include "sim/sim.h"

struct Room {
    RoomTable *table;
    RoomName name;
    Sim *sim;
    uint64_t run; // tells this room from others of its name, and from itself before a restore
    TickClock clock;
    Error fault;
    Subscribers subscribers;
    History history;
    SampleCache cache;
    PreEditPoses pre_edit;
    struct Recorder *recorder; // NULL if it is not recorded
    struct Playback *playback; // NULL unless it plays a recording
    const Listener *stepper;   // during a stepped tick: who asked for it, and so must not lag
    size_t counted_sprites;    // its share of the metric
    size_t schedule_place;
    int64_t turn_ns;
};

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
ClockState room_clock_state(const Room *room);

// An event from this room, with `room` and `tick`.
PacketBuilder room_event(const Room *room, const char *method);
// Adds the rest of the clock state to such an event.
void room_add_clock(const Room *room, PacketBuilder *event);
