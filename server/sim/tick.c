// A tick is one transaction: the handlers of the last tick's events, the due calls, the timers, the
// tick handler and the step. The tick number advances only after all of that has succeeded, so a
// tick that fails can be tried again and gives what it would have given.
#include "sim/tick.h"

#include "dynamics/step.h"
#include "sim/apply.h"
#include "sim/game/handlers.h"
#include "sim/transaction.h"

#include <assert.h>
#include <stdio.h>

bool tick_run_command(Sim *sim, Command *command, Walk *walk, Error *error) {
    SimSavepoint before = transaction_begin(sim);
    uint64_t hash = world_hash(sim->world);
    bool runs_script = command_has_player(command->kind) || command->kind == COMMAND_SCRIPT_SET;
    bool ran = runs_script ? handlers_run_command(sim, command, error)
                           : apply_command(sim, command, walk, error);
    transaction_end(sim, &before, ran);
    assert(ran || world_hash(sim->world) == hash);
    return ran;
}

static bool add_notice(Sim *sim, Notice notice, const char *timer, Error *error) {
    snprintf(notice.timer, sizeof notice.timer, "%s", timer);
    return notices_add(&sim->notices, sim->heap, &notice, error);
}

// A due call that is refused is skipped. One that runs out of memory or work fails the whole tick,
// because a replay might not skip it. But an input that runs out of work is skipped too, so that no
// player can stop a room, and its notice tells the recorder.
static bool run_due_call(Sim *sim, Command *call, const char *timer, Error *error) {
    bool ran = tick_run_command(sim, call, NULL, error);
    bool is_input = call->kind == COMMAND_INPUT_SEND;
    uint32_t index = sim->work.due_inputs;
    sim->work.due_inputs += is_input;
    if (ran)
        return true;
    if (error_is_out_of_memory(error) || (error->out_of_work && !is_input))
        return false;
    Notice notice = {.kind = NOTICE_FAILED,
                     .method = command_method(call->kind),
                     .error = *error,
                     .index = index,
                     .has_player = command_has_player(call->kind),
                     .player = (uint64_t)call->player};
    return add_notice(sim, notice, timer, error);
}

static bool run_due_calls(Sim *sim, Error *error) {
    WaitingCalls *waiting = &sim->schedule.waiting;
    sim->stage = STAGE_DUE_CALLS;
    if (!waiting_take_due(waiting, sim->heap, sim->now + 1))
        return error_out_of_memory(error);
    for (size_t i = 0; i < waiting->due.count; i++)
        if (!run_due_call(sim, waiting->due.items[i].command, "", error))
            return false;
    return true;
}

static bool fire_timer(Sim *sim, const Command *timer, Error *error) {
    for (size_t i = 0; i < timer->calls.count; i++)
        if (!run_due_call(sim, timer->calls.items[i], timer->name, error))
            return false;
    return add_notice(sim, (Notice){.kind = NOTICE_TIMER}, timer->name, error) &&
           handlers_run(sim, &(HandlerCall){.kind = HANDLER_TIMER, .name = timer->name}, error);
}

// A handler may set and remove timers, so the place in the list is found again after each firing.
// The schedule keeps a removed timer's command until the commit.
static bool run_timers(Sim *sim, double rate, Error *error) {
    const Schedule *schedule = &sim->schedule;
    sim->stage = STAGE_TIMERS;
    for (size_t i = 0; i < schedule->timers.count;) {
        const Command *set = schedule->timers.items[i].set;
        if (!timer_is_due(&schedule->timers.items[i++], sim->now + 1, rate))
            continue;
        size_t edits = schedule->undo_log.count;
        if (!fire_timer(sim, set, error))
            return false;
        if (schedule->undo_log.count != edits)
            i = schedule_timer_after(schedule, set->name);
    }
    return true;
}

static bool reserve_events(void *context, Error *error) {
    Sim *sim = context;
    return !sim->game.script ||
           pending_events_reserve(&sim->events, sim->heap, sim->world, sim->game.script) ||
           error_out_of_memory(error);
}

static bool run_stages(Sim *sim, double rate, Error *error) {
    sim->stage = STAGE_EVENTS;
    return handlers_run_events(sim, error) && run_due_calls(sim, error) &&
           run_timers(sim, rate, error) &&
           handlers_run(sim, &(HandlerCall){.kind = HANDLER_TICK}, error) &&
           world_step_guarded(sim->world, sim->hooks.job_lender, reserve_events, sim, error);
}

bool tick_run(Sim *sim, Error *error) {
    if ((double)sim->now >= WHOLE_MAX)
        return error_set(error, ERROR_LIMIT, "the room is at the last tick that can be counted");
    double rate = world_settings(sim->world).rate;
    SimSavepoint before = transaction_begin(sim);
    assert(before.world == 0); // every call has committed
    sim->messages = 0;
    handlers_reset_work(sim);
    Error failure;
    bool ran = run_stages(sim, rate, &failure);
    sim->stage = STAGE_BETWEEN_TICKS;
    if (!ran)
        waiting_put_back_due(&sim->schedule.waiting);
    if (!transaction_end(sim, &before, ran)) {
        transaction_commit(sim);
        assert(failure.code == ERROR_LIMIT);
        *error = failure;
        return false;
    }
    schedule_commit(&sim->schedule);
    schedule_advance(&sim->schedule, ++sim->now, rate);
    if (sim->game.script)
        pending_events_gather(&sim->events, sim->world, sim->game.script, sim->now);
    if (sim->work.ran_out.count > 0)
        map_free(&sim->work.ran_out);
    return true;
}
