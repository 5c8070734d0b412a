// A room's clock state, as a plain value that may go to another thread.
#pragma once

#include "recording/name.h"
#include "room/packet.h"
#include "room/room_name.h"

typedef struct ClockState {
    RoomName room;
    uint64_t tick, hash;
    uint32_t rules;
    bool paused, is_playback;
    uint64_t epoch; // of a playback
    double rate, scale, fps;
    int64_t frame_ns, step_ns, slipped_ns;
    Error fault;             // its code is ERROR_NONE if there is none
    RecordingName recording; // empty if it is not recorded
    Error recording_failure; // its code is ERROR_NONE while recording works
} ClockState;

// Adds every field but `room` and `tick`, which each event has already.
void clock_state_add_details(const ClockState *state, PacketBuilder *builder);
void clock_state_add(const ClockState *state, PacketBuilder *builder);
// For a walled token: blanks the hash and the cause of a fault, which depend on every sprite.
void clock_state_conceal(ClockState *state);
