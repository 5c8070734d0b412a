#include "room/room_events.h"

#include "room/playback.h"
#include "room/room_context.h"
#include "room/storage/recorder.h"

ClockState room_clock_state(const Room *room) {
    const TickClock *clock = &room->clock;
    ClockState state = {.room = room->name,
                        .tick = sim_now(room->sim),
                        .hash = sim_hash(room->sim),
                        .rules = sim_rules(room->sim)->number,
                        .paused = clock->paused,
                        .rate = clock->rate,
                        .scale = clock->scale,
                        .fps = tick_clock_fps(clock, host_now_ns(room->context->host)),
                        .frame_ns = clock->frame_ns,
                        .step_ns = clock->step_ns,
                        .slipped_ns = clock->slipped_ns,
                        .fault = room->fault};
    if (room->playback) {
        state.is_playback = true;
        state.epoch = room->playback->epoch;
    }
    if (room->recorder) {
        const Error *failure = recorder_failure(room->recorder);
        state.recording = *recorder_file(room->recorder);
        state.recording_failure = failure ? *failure : (Error){0};
    }
    return state;
}

PacketBuilder room_event(const Room *room, const char *method) {
    PacketBuilder event = builder_event(&room->context->scratch->event, method);
    output_string(builder_key(&event, "room"), room->name.text);
    output_uint(builder_key(&event, "tick"), sim_now(room->sim));
    return event;
}

void room_add_clock(const Room *room, const Wall *wall, PacketBuilder *event) {
    ClockState state = room_clock_state(room);
    if (wall)
        clock_state_conceal(&state);
    clock_state_add_details(&state, event);
}
