// The data of a room: a simulation, and all around it that is not hashed. The views and
// the recorder read it from here, below room.h, which has the operations that drive them.
#pragma once

#include "room/history/history.h"
#include "room/room_name.h"
#include "room/tick_clock.h"
#include "room/views/call_log.h"
#include "room/views/listener.h"
#include "room/views/pre_edit_poses.h"
#include "room/views/view_spec.h"
#include "room/walls/last_positions.h"
#include "sim/sim.h"

typedef ARRAY(struct View *) ViewArray;

typedef struct Room {
    struct RoomContext *context;
    RoomName name;
    Sim *sim;
    uint64_t run; // tells this room from others of its name, and from itself before a restore
    TickClock clock;
    Error fault;
    bool is_ephemeral;
    ViewArray views[TOPIC_COUNT];
    CallLog log; // empty unless that topic has a view
    History history;
    SampleCache cache;
    PreEditPoses pre_edit;
    LastPositions last_positions;
    Map banned;                // by player + 1
    struct Recorder *recorder; // NULL if it is not recorded
    struct Playback *playback; // NULL unless it plays a recording
    const void *stepper;       // during a stepped tick: the client that asked, and so must not lag
    size_t counted_sprites;    // its share of the metric
} Room;
