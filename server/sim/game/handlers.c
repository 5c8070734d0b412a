// Budgets. A call from outside has SCRIPT_WORK. In a tick, each player's due inputs share that
// much, so that queuing many gains nothing, and the other handlers each have it. Both kinds
// have a total too.
//
// A replay has four times all of these. The one result that running out does decide, the dropping
// of a due input, is written into the recording as input.ran_out. A replay gives such an input a
// quarter of the live budget, so it is dropped again; but a forger cannot drop a cheap one.
#include "sim/game/handlers.h"

#include "codec/game_value.h"
#include "sim/game/script_host.h"
#include "sim/transaction.h"

#include <assert.h>

enum {
    REPLAY_MARGIN = 4,
    HANDLER_BUDGETS_IN_A_TICK = 8,
    INPUT_BUDGETS_IN_A_TICK = 64,
    PLAYER_LIST_WORK = 500,
};

static int64_t full_budget(const Sim *sim) {
    return (int64_t)SCRIPT_WORK * (sim->hooks.is_replay ? REPLAY_MARGIN : 1);
}

static bool may_differ_in_replay(const Error *error) {
    return error->out_of_work || error_is_out_of_memory(error);
}

// A script that came in a snapshot is loaded when it is first needed. That is no event of the
// room's, so it prints nothing and has a budget of its own.
static bool load_quietly(Sim *sim, Error *error) {
    ScriptHost host = {.budget = {(int64_t)SCRIPT_WORK * REPLAY_MARGIN, sim->hooks.cpu_clock}};
    return script_load(sim->game.script, &host, error);
}

// Sets `changed` unless the player is already as the command wants it.
static bool change_players(Sim *sim, const Command *command, bool *changed, Error *error) {
    uint64_t player = (uint64_t)command->player;
    bool joins = command->kind == COMMAND_PLAYER_JOIN;
    Notice notice = {
        .kind = NOTICE_PLAYER, .has_player = true, .is_present = joins, .player = player};
    *changed = game_has_player(&sim->game, player) != joins;
    return !*changed || (game_toggle_player(&sim->game, sim->heap, player, error) &&
                         notices_add(&sim->notices, sim->heap, &notice, error));
}

static HandlerCall call_for(const Command *command) {
    HandlerKind kind = command->kind == COMMAND_PLAYER_JOIN ? HANDLER_JOIN : HANDLER_LEAVE;
    return (HandlerCall){command->kind == COMMAND_INPUT_SEND ? HANDLER_INPUT : kind, command->name,
                         (uint64_t)command->player, blob_bytes(command->data)};
}

static bool run_queued(SimHost *host, const Command *command, Error *error) {
    Sim *sim = host->sim;
    HandlerCall call = call_for(command);
    if (call.kind != HANDLER_INPUT) {
        bool changed;
        host->host.budget.work_left -= PLAYER_LIST_WORK + (int64_t)game_player_count(&sim->game);
        if (!change_players(sim, command, &changed, error))
            return false;
        if (!changed || !script_has_handler(sim->game.script, call.kind))
            return true;
    }
    return script_run(sim->game.script, &host->host, &call, error);
}

// Runs a handler and those that it has queued, as one. `work` is its budget, and becomes what it
// has used.
static bool run_with_budget(Sim *sim, const HandlerCall *call, int64_t *work, Error *error) {
    SimHost host = sim_host_make(sim, *work);
    bool ran = script_run(sim->game.script, &host.host, call, error);
    for (size_t i = 0; ran && i < host.queued.count; i++) {
        ran = run_queued(&host, host.queued.items[i], error);
        if (!ran && !may_differ_in_replay(error)) {
            error->code = ERROR_STATE;
            error_prepend(error, "%s: ", command_method(host.queued.items[i]->kind));
        }
    }
    *work -= host.host.budget.work_left;
    sim_host_free(&host);
    return ran;
}

static bool run_if_present(Sim *sim, const HandlerCall *call, Error *error) {
    if (!load_quietly(sim, error))
        return false;
    if (!script_has_handler(sim->game.script, call->kind))
        return true;
    int64_t work = full_budget(sim);
    int64_t left = HANDLER_BUDGETS_IN_A_TICK * work - sim->work.by_handlers;
    work = sim->stage != STAGE_BETWEEN_TICKS && left < work ? left : work;
    SimSavepoint before = transaction_begin(sim);
    bool ran = run_with_budget(sim, call, &work, error);
    sim->work.by_handlers += work;
    return transaction_end(sim, &before, ran);
}

bool handlers_run(Sim *sim, const HandlerCall *call, Error *error) {
    if (!sim->game.script || run_if_present(sim, call, error))
        return true;
    if (may_differ_in_replay(error))
        return false;
    Notice notice = {.kind = NOTICE_FAILED,
                     .method = "script",
                     .handler = handler_name(call->kind),
                     .error = *error,
                     .has_player = call->kind == HANDLER_JOIN || call->kind == HANDLER_LEAVE,
                     .player = call->player};
    return notices_add(&sim->notices, sim->heap, &notice, error);
}

bool handlers_run_events(Sim *sim, Error *error) {
    if (sim->game.script && !load_quietly(sim, error) && may_differ_in_replay(error))
        return false;
    Bytes records = output_bytes(&sim->events.records);
    unsigned kind;
    for (Bytes value; pending_events_next(&records, &kind, &value);)
        if (kind != EVENT_STILL_CRUSHED &&
            !handlers_run(sim, &(HandlerCall){.kind = kind, .value = value}, error))
            return false;
    return true;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

// Inputs that ran out live count for less in a replay's total, so their total is smaller again.
static int64_t due_input_budget(const Sim *sim, int64_t spent_by_player) {
    const ScriptWork *spent = &sim->work;
    bool ran_out_live = map_get(&spent->ran_out, spent->due_inputs + 1) != MAP_MISSING;
    int64_t budget = ran_out_live ? SCRIPT_WORK / REPLAY_MARGIN : full_budget(sim);
    int64_t total = budget * INPUT_BUDGETS_IN_A_TICK / (ran_out_live ? REPLAY_MARGIN : 1);
    int64_t left = least(budget - spent_by_player, total - spent->by_inputs);
    return left > 0 ? left : 0;
}

static bool run_due_input(Sim *sim, const HandlerCall *call, Error *error) {
    ScriptWork *spent = &sim->work;
    if (!map_reserve(sim->heap, &spent->by_player, spent->by_player.count + 1))
        return error_out_of_memory(error);
    uint32_t earlier = map_get(&spent->by_player, call->player + 1);
    earlier = earlier == MAP_MISSING ? 0 : earlier;
    int64_t budget = due_input_budget(sim, earlier);
    int64_t work = budget;
    bool ran = run_with_budget(sim, call, &work, error);
    spent->by_inputs += least(work, budget);
    // Once one has run out, the player has no more in this tick, whatever the budget was.
    map_put(&spent->by_player, call->player + 1,
            !ran && error->out_of_work ? INT32_MAX : earlier + (uint32_t)work);
    return ran;
}

static bool send_input(Sim *sim, const Command *command, Error *error) {
    if (!sim->game.script)
        return error_set(error, ERROR_NOT_FOUND, "name: the room has no script, and so no inputs");
    HandlerCall call = call_for(command);
    return load_quietly(sim, error) &&
           (sim->stage == STAGE_BETWEEN_TICKS
                ? run_with_budget(sim, &call, &(int64_t){full_budget(sim)}, error)
                : run_due_input(sim, &call, error));
}

static bool set_script(Sim *sim, Blob *source, Error *error) {
    assert(sim->stage == STAGE_BETWEEN_TICKS);
    bool had_script = sim->game.script;
    if (!game_set_script(&sim->game, sim->heap, source))
        return error_out_of_memory(error);
    if (!source) {
        pending_events_clear(&sim->events); // nothing can fail after this
        return true;
    }
    SimHost host = sim_host_make(sim, full_budget(sim));
    bool loaded = script_load(sim->game.script, &host.host, error);
    sim_host_free(&host);
    if (!loaded)
        return !error_is_out_of_memory(error) && error_prefix(error, "source: ");
    return had_script || handlers_run(sim, &(HandlerCall){.kind = HANDLER_INIT}, error);
}

bool handlers_run_command(Sim *sim, Command *command, Error *error) {
    if (command->kind == COMMAND_SCRIPT_SET)
        return set_script(sim, command->source, error);
    if (command->kind == COMMAND_INPUT_SEND)
        return send_input(sim, command, error);
    bool changed;
    HandlerCall call = call_for(command);
    return change_players(sim, command, &changed, error) &&
           (!changed || handlers_run(sim, &call, error));
}

void handlers_reset_work(Sim *sim) {
    sim->work.by_handlers = sim->work.by_inputs = 0;
    sim->work.due_inputs = 0;
    if (sim->work.by_player.count > 0)
        map_clear(&sim->work.by_player);
}

bool handlers_expect_running_out(Sim *sim, uint32_t index, Error *error) {
    Map *ran_out = &sim->work.ran_out;
    if (!map_reserve(sim->heap, ran_out, ran_out->count + 1))
        return error_out_of_memory(error);
    map_put(ran_out, (uint64_t)index + 1, 0);
    return true;
}
