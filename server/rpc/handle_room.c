#include "rpc/handlers.h"

#include <stdlib.h>

static const double DEFAULT_RATE = 60;

bool handle_room_create(Call *call) {
    Args *args = &call->args;
    Hub *hub = call->shard->hub;
    WorldSettings settings = {.rate = DEFAULT_RATE, .sleep = true};
    bool paused = false;
    uint32_t history_ticks = 0;
    args_real(args, "rate", (Range){LIMIT_RATE_MIN, LIMIT_RATE_MAX}, &settings.rate);
    args_vec(args, "gravity", &settings.gravity);
    args_bool(args, "sleep", &settings.sleep);
    args_bool(args, "paused", &paused);
    if (args_u32(args, "history", RANGE(0, UINT32_MAX), &history_ticks) &&
        history_ticks > LIMIT_HISTORY_TICKS)
        return error_set(&call->error, ERROR_LIMIT, "history: a room keeps at most %d ticks",
                         LIMIT_HISTORY_TICKS);
    if (!args_close(args) || !shard_can_open_room(call->shard, &call->room_name, &call->error))
        return false;
    Sim *sim = sim_create(&hub->room_heap, settings, hub->settings.backend);
    if (!sim)
        return error_out_of_memory(&call->error);
    Room *room = shard_open_room(call->shard, &call->room_name, sim, history_ticks, &call->error);
    if (!room)
        return false;
    if (!paused)
        room_resume(room);
    return answer_clock_state(call, room);
}

bool handle_room_close(Call *call) {
    if (!args_close(&call->args))
        return false;
    answer_tick(call);
    shard_close_room(call->shard, call->room);
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const ClockState *)a)->room.text, ((const ClockState *)b)->room.text);
}

static void write_rooms(Output *out, ClockState *states, size_t count) {
    if (count > 0)
        qsort(states, count, sizeof *states, compare_names);
    output_array(out, count);
    for (size_t i = 0; i < count; i++) {
        Draft map = draft_map(out);
        clock_state_add(&states[i], &map);
        draft_close(&map);
    }
}

bool handle_room_list(Call *call) {
    if (!args_close(&call->args))
        return false;
    const Shard *shard = call->shard;
    for (size_t i = 0; i < shard->venue.rooms.count; i++) {
        ClockState state = room_clock_state(shard->venue.rooms.items[i]);
        if (rights_cover_room(call->rights, state.room.text))
            output_raw(&call->gathered, &state, sizeof state);
    }
    if (call->gathered.failed)
        return error_out_of_memory(&call->error);
    if (shard->index + 1 == shard->hub->settings.shard_count)
        write_rooms(call_key(call, "rooms"), (void *)call->gathered.bytes,
                    call->gathered.size / sizeof(ClockState));
    return true;
}
