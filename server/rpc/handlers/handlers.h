// The handlers that the table of methods names, by file.
#pragma once

#include "rpc/call.h"

// handle_hello.c
Handler handle_hello;

// handle_drain.c
Handler handle_server_drain;

// handle_create.c
Handler handle_room_create;

// handle_room.c
Handler handle_room_sync, handle_room_close, handle_room_list;

// handle_snapshot.c
Handler handle_room_snapshot, handle_room_restore;
// Its timers and waiting calls must be within the client's rights. NULL, with the call's error set,
// on failure.
// It is carried forward to `rules`, unless that is NULL.
Sim *call_load_snapshot(Call *call, Bytes snapshot, const Rules *rules);

// handle_recording.c
Handler handle_recording_list, handle_recording_read, handle_recording_remove;

// handle_verify.c
Handler handle_recording_verify;

// handle_clock.c
Handler handle_clock_get, handle_clock_pause, handle_clock_resume, handle_clock_scale,
    handle_clock_step;
// Writes the room's clock state as the result. Always true.
bool answer_clock_state(Call *call, const Room *room);

// handle_command.c
Handler handle_command;

// handle_get.c
Handler handle_sprite_get, handle_joint_get;

// handle_query.c
Handler handle_query_ray, handle_query_point, handle_query_overlap, handle_query_sweep,
    handle_collide;
void hit_write(Output *out, uint32_t id, const Hit *hit);

// handle_predict.c
Handler handle_query_predict;

// handle_view.c
Handler handle_subscribe, handle_unsubscribe, handle_review_views;

enum {
    LIMIT_STEP_TICKS = 1000000,
};

static inline void answer_tick(Call *call) {
    output_uint(call_key(call, "tick"), sim_now(call->room->sim));
}
