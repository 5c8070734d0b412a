#include "room/clock_state.h"

#include "room/host.h"

void clock_state_add_details(const ClockState *state, PacketBuilder *builder) {
    output_real(builder_key(builder, "time"), (double)state->tick / state->rate);
    output_bool(builder_key(builder, "paused"), state->paused);
    output_real(builder_key(builder, "rate"), state->rate);
    output_real(builder_key(builder, "scale"), state->scale);
    output_real(builder_key(builder, "fps"), state->fps);
    output_real(builder_key(builder, "frame_ms"), (double)state->frame_ns / NS_PER_MS);
    output_real(builder_key(builder, "step_ms"), (double)state->step_ns / NS_PER_MS);
    output_real(builder_key(builder, "slipped_ms"), (double)state->slipped_ns / NS_PER_MS);
    output_uint(builder_key(builder, "rules"), state->rules);
    output_hash(builder_key(builder, "hash"), state->hash);
    if (state->fault.code == ERROR_NONE)
        output_nil(builder_key(builder, "fault"));
    else
        output_error(builder_key(builder, "fault"), &state->fault);
    if (state->is_playback)
        output_uint(builder_key(builder, "epoch"), state->epoch);
    if (state->recording.text[0])
        output_string(builder_key(builder, "recording"), state->recording.text);
    if (state->recording_failure.code != ERROR_NONE)
        output_string(builder_key(builder, "recording_error"), state->recording_failure.message);
}

void clock_state_add(const ClockState *state, PacketBuilder *builder) {
    output_string(builder_key(builder, "room"), state->room.text);
    output_uint(builder_key(builder, "tick"), state->tick);
    clock_state_add_details(state, builder);
}

void clock_state_conceal(ClockState *state) {
    state->hash = 0;
    if (state->fault.code != ERROR_NONE)
        error_write(&state->fault, state->fault.code, "a token with a view is not told the cause");
}
