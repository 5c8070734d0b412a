// The handlers that the table of methods names, by file.
#pragma once

#include "rpc/call.h"

// hello.c
Handler handle_hello;

// drain.c
Handler handle_server_drain;

// create.c
Handler handle_room_create;

// room.c
Handler handle_room_sync, handle_room_close, handle_room_list;

// snapshot.c
Handler handle_room_snapshot, handle_room_restore, handle_room_copy, handle_copy_source;
// Loads a snapshot, whose timers and waiting calls must be within the client's rights, and carries
// it forward to `rules` unless that is NULL. On failure, returns NULL with the call's error set.
Sim *call_load_snapshot(Call *call, Bytes snapshot, const Rules *rules);

// recording.c
Handler handle_recording_list, handle_recording_read, handle_recording_remove;

// verify.c
Handler handle_recording_verify;

// clock.c
Handler handle_clock_get, handle_clock_pause, handle_clock_resume, handle_clock_scale,
    handle_clock_step;
// Writes the room's clock state as the result. Returns true.
bool answer_clock_state(Call *call, const Room *room);

// command.c
Handler handle_command;

// player.c
Handler handle_player_join, handle_player_leave;

// read.c
Handler handle_read;

// predict.c
Handler handle_query_predict;

// view.c
Handler handle_subscribe, handle_unsubscribe, handle_review_views;

enum {
    LIMIT_STEP_TICKS = 1000000,
};

static inline void answer_tick(Call *call) {
    output_uint(call_key(call, "tick"), sim_now(call->room->sim));
}

static inline void answer_command(Call *call, const Command *command) {
    answer_tick(call);
    if (command->may_be_late)
        output_uint(call_key(call, "at"), command->at);
}
