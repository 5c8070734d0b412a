// What really happened in each room, to hold the clients' accounts and the disk against. The linker
// routes the server's own calls to the few functions that change a room through here.
#pragma once

#include "room/room.h"
#include "simulation/common.h"

// A begin or an end.
typedef struct Change {
    uint64_t tick, a, b, phase;
} Change;

typedef struct RoomLog {
    ARRAY(uint64_t) states; // all that a restart might have found, in order
    size_t durable;         // the oldest that it may still find
    ARRAY(Change) changes;  // since the room was opened or restored
    size_t timers_fired;
} RoomLog;

// Where a room's room_log stood just after a request had run.
typedef struct LogPosition {
    size_t state, timers_fired;
} LogPosition;

typedef struct Oracle {
    RoomLog rooms[ROOM_COUNT];
    ARRAY(LogPosition) positions; // by the request's id
    // Whether to require that refusals and reads leave a room as it was. That takes snapshots,
    // which bring caches up to date and so could hide a fault of another kind.
    bool checks_side_effects;
} Oracle;

extern Oracle oracle;

void oracle_start(void);
void oracle_free(void);

// Tells states apart, waiting calls included. 0 for no room, or one that will not be reopened.
uint64_t recorded_state(const Room *room);
// Covers its snapshot, and its clock's settings. 0 for no room.
uint64_t room_digest(Room *room);

// The server has promised that this state is on disk.
void room_log_mark_durable(RoomLog *room_log, size_t state);
// Requires that a room has come back from a restart no older than was promised. It may be NULL.
void room_log_check_recovery(RoomLog *room_log, const Room *room, const char *name);
// Adds up those after the tick that are of these sprites, as replicas do.
uint64_t room_log_sum_changes(const RoomLog *room_log, uint64_t tick, IdSet ids);
uint64_t change_digest(Change change);
