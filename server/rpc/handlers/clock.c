#include "rpc/handlers/handlers.h"
#include "rpc/session/outbox.h"
#include "rpc/shard/client_state.h"

static ClockState state_for(const Call *call, const Room *room) {
    ClockState state = room_clock_state(room);
    if (rights_wall(call->rights))
        clock_state_conceal(&state);
    return state;
}

bool answer_clock_state(Call *call, const Room *room) {
    ClockState state = state_for(call, room);
    clock_state_add(&state, call_result(call));
    return true;
}

bool handle_clock_get(Call *call) {
    return args_close(&call->args) && answer_clock_state(call, call->room);
}

bool handle_clock_pause(Call *call) {
    if (!args_close(&call->args))
        return false;
    room_pause(call->room);
    return answer_clock_state(call, call->room);
}

bool handle_clock_resume(Call *call) {
    if (!args_close(&call->args))
        return false;
    room_resume(call->room);
    return answer_clock_state(call, call->room);
}

bool handle_clock_scale(Call *call) {
    double scale = 1;
    args_require(&call->args, "scale");
    args_real(&call->args, "scale", (Range){TICK_CLOCK_SCALE_MIN, TICK_CLOCK_SCALE_MAX}, &scale);
    if (!args_close(&call->args))
        return false;
    room_scale(call->room, scale);
    return answer_clock_state(call, call->room);
}

// Several clients may step one room at once, so a count of ticks and a tick to reach differ.
typedef struct Step {
    uint64_t run;
    uint64_t ticks_left, until;
} Step;

static bool step_is_done(const Step *step, const Room *room) {
    return step->ticks_left == 0 || sim_now(room->sim) >= step->until;
}

static JobStatus run_step(Call *call, void *state) {
    Step *step = state;
    Room *room = call_find_room(call);
    if (!room)
        return JOB_FAILED;
    if (room->run != step->run || !room->clock.paused) {
        error_write(&call->error, ERROR_STATE, "the room was %s during the step",
                    room->run != step->run ? "restored or replaced" : "resumed");
        return JOB_FAILED;
    }
    if (!step_is_done(step, room)) {
        Session *session = call->client->session;
        if (outbox_is_over(session, 2 * outbox_low_bytes(session)))
            return JOB_WAITING;
        if (!room_tick(room, call->client)) {
            call->error = state_for(call, room).fault;
            return JOB_FAILED;
        }
        step->ticks_left--;
    }
    if (!step_is_done(step, room))
        return JOB_BUSY;
    answer_clock_state(call, room);
    return JOB_DONE;
}

bool handle_clock_step(Call *call) {
    static const JobKind kind = {.run = run_step, .state_bytes = sizeof(Step)};
    Args *args = &call->args;
    Step wanted = {.run = call->room->run, .ticks_left = 1, .until = UINT64_MAX};
    bool has_ticks = args_u64(args, "ticks", RANGE_TICK, &wanted.ticks_left);
    bool has_until = args_u64(args, "until", RANGE_TICK, &wanted.until);
    if (has_ticks && has_until)
        args_fail(args, ERROR_INVALID, "until", "give either ticks or until, not both");
    if (!args_close(args))
        return false;
    uint64_t now = sim_now(call->room->sim);
    if (has_until)
        wanted.ticks_left = wanted.until > now ? wanted.until - now : 0;
    if (wanted.ticks_left > LIMIT_STEP_TICKS)
        return error_set(&call->error, ERROR_LIMIT, "%s: a step may be at most %d ticks",
                         has_until ? "until" : "ticks", LIMIT_STEP_TICKS);
    if (!call->room->clock.paused)
        return error_set(&call->error, ERROR_STATE, "the room is running; pause it first");
    Step *step = call_start_job(call, &kind);
    if (step)
        *step = wanted;
    return step != NULL;
}
