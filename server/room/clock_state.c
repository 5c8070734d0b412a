#include "room/clock_state.h"

#include "room/host.h"

void clock_state_add_details(const ClockState *state, Draft *draft) {
    output_real(draft_key(draft, "time"), (double)state->tick / state->rate);
    output_bool(draft_key(draft, "paused"), state->paused);
    output_real(draft_key(draft, "rate"), state->rate);
    output_real(draft_key(draft, "scale"), state->scale);
    output_real(draft_key(draft, "fps"), state->fps);
    output_real(draft_key(draft, "frame_ms"), (double)state->frame_ns / NS_PER_MS);
    output_real(draft_key(draft, "step_ms"), (double)state->step_ns / NS_PER_MS);
    output_real(draft_key(draft, "slipped_ms"), (double)state->slipped_ns / NS_PER_MS);
    output_hash(draft_key(draft, "hash"), state->hash);
    if (state->fault.code == ERROR_NONE)
        output_nil(draft_key(draft, "fault"));
    else
        output_error(draft_key(draft, "fault"), &state->fault);
    if (state->recording.text[0])
        output_string(draft_key(draft, "recording"), state->recording.text);
    if (state->recording_failure.code != ERROR_NONE)
        output_string(draft_key(draft, "recording_error"), state->recording_failure.message);
}

void clock_state_add(const ClockState *state, Draft *draft) {
    output_string(draft_key(draft, "room"), state->room.text);
    output_uint(draft_key(draft, "tick"), state->tick);
    clock_state_add_details(state, draft);
}
