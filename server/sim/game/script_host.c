#include "sim/game/script_host.h"

#include "codec/game_value.h"
#include "sim/apply.h"
#include "sim/reads/table.h"

enum {
    EDIT_WORK = 60, // for each entry of the world's undo log
    READ_WORK = 100,
    MESSAGE_WORK = 500,
    KEPT_SPACE_BYTES = 64 << 10,
};

static Sim *sim_of(ScriptHost *host) {
    return CONTAINER_OF(host, SimHost, host)->sim;
}

static bool run_read(ScriptHost *host, ReadFunction *function, Args *args, MapBuilder *result) {
    Sim *sim = sim_of(host);
    host->budget.work_left -= READ_WORK;
    if (function(&(Read){sim->world, &sim->game, sim->now, args, sim->heap, .result = result,
                         .work_left = &host->budget.work_left}))
        return true;
    // How far a query gets on its work depends on the broad phase, which is no state.
    args->error->out_of_work = host->budget.work_left <= 0;
    return false;
}

// Once a tick's due calls have been taken, "just before that tick" is now.
static bool must_wait(const Sim *sim, const Command *command) {
    return command->waits && !(sim->stage >= STAGE_DUE_CALLS && command->at == sim->now + 1);
}

static bool run_command(SimHost *own, Command *command, MapBuilder *result, Error *error) {
    Sim *sim = own->sim;
    output_uint(builder_key(result, "tick"), sim->now);
    command_set_arrival(command, sim->now);
    if (command->may_be_late)
        output_uint(builder_key(result, "at"), command->at);
    if (sim->hooks.traces_script && command->kind != COMMAND_ROOM_EMIT &&
        !notices_add(&sim->notices, sim->heap, &(Notice){.kind = NOTICE_CALL, .command = command},
                     error))
        return false;
    if (must_wait(sim, command))
        return waiting_add(&sim->schedule.waiting, sim->heap, command, sim->now, error);
    if (command_has_player(command->kind))
        return array_push(sim->heap, &own->queued, command) ? command_retain(command) != NULL
                                                            : error_out_of_memory(error);
    Savepoint edits = world_savepoint(sim->world);
    Walk walk;
    if (!apply_command(sim, command, &walk, error))
        return false;
    size_t work = EDIT_WORK * (world_savepoint(sim->world) - edits);
    if (command->kind == COMMAND_TIMER_SET || command->kind == COMMAND_TIMER_REMOVE)
        work += sim->schedule.timers.count;
    own->host.budget.work_left -= command->kind == COMMAND_ROOM_EMIT ? MESSAGE_WORK : (int64_t)work;
    own->host.data_replaced = command->kind == COMMAND_ROOM_SET && command->data;
    if (command->kind == COMMAND_SPRITE_WALK)
        walk_write(result, sim->world, &walk);
    return true;
}

static bool is_for_scripts(CommandKind kind) {
    return command_may_wait(kind) || kind == COMMAND_TIMER_SET || kind == COMMAND_TIMER_REMOVE ||
           kind == COMMAND_ROOM_EMIT;
}

static bool run_method(ScriptHost *host, Bytes method, Args *args, MapBuilder *result) {
    CommandKind kind;
    if (command_kind_of(method, &kind) && is_for_scripts(kind)) {
        Command *command = command_read(kind, args, NULL, sim_of(host)->heap);
        bool ran =
            command && run_command(CONTAINER_OF(host, SimHost, host), command, result, args->error);
        command_release(command);
        return ran;
    }
    ReadFunction *function = read_find(method);
    return function ? run_read(host, function, args, result)
                    : error_set(args->error, ERROR_UNKNOWN_METHOD, "a script has no such call");
}

static Output *start_result(Sim *sim) {
    sim->call_result.heap = sim->heap;
    output_rewind(&sim->call_result, 0);
    return &sim->call_result;
}

static bool finish_result(const Output *out, Bytes *result, Error *error) {
    *result = output_bytes(out);
    return !out->failed || error_out_of_memory(error);
}

static bool call(ScriptHost *host, Bytes method, const Value *map, Bytes *result, Error *error) {
    MapBuilder builder = builder_map(start_result(sim_of(host)));
    Args args = args_open(map, error);
    if (args.failed)
        return error_prefix(error, "args");
    if (!run_method(host, method, &args, &builder))
        return false;
    builder_close(&builder);
    return finish_result(builder.out, result, error);
}

static bool get_sprite(ScriptHost *host, uint32_t id, Bytes *result, Error *error) {
    Sim *sim = sim_of(host);
    Output *out = start_result(sim);
    Slot slot = world_find(sim->world, id);
    if (slot != NO_SLOT) {
        Sprite sprite = world_sprite(sim->world, slot);
        sprite_write(out, &sprite);
    }
    return finish_result(out, result, error);
}

static Bytes get_data(ScriptHost *host) {
    return blob_bytes(sim_of(host)->game.data.blob);
}

static bool set_data(ScriptHost *host, Bytes data, Error *error) {
    Sim *sim = sim_of(host);
    if (bytes_same(data, game_data(&sim->game)))
        return true;
    Blob *blob = blob_create(sim->heap, data.start, data.size);
    if (!blob)
        return error_out_of_memory(error);
    game_set_data(&sim->game, blob);
    blob_release(blob);
    return true;
}

static uint64_t random_bits(ScriptHost *host) {
    return game_random_bits(&sim_of(host)->game);
}

static uint32_t new_id(ScriptHost *host) {
    Sim *sim = sim_of(host);
    uint32_t id;
    do {
        id = game_next_id(&sim->game);
        host->budget.work_left -= 8;
    } while (world_find(sim->world, id) != NO_SLOT || world_joint(sim->world, id));
    return id;
}

static bool print(ScriptHost *host, Bytes text, Error *error) {
    Sim *sim = sim_of(host);
    Notice notice = {.kind = NOTICE_PRINT, .text = blob_create(sim->heap, text.start, text.size)};
    bool added = notice.text ? notices_add(&sim->notices, sim->heap, &notice, error)
                             : error_out_of_memory(error);
    blob_release(notice.text);
    return added;
}

SimHost sim_host_make(Sim *sim, int64_t work) {
    return (SimHost){.sim = sim,
                     .host = {.budget = {work, sim->hooks.cpu_clock},
                              .tick = sim->now,
                              .call = call,
                              .get_sprite = get_sprite,
                              .get_data = get_data,
                              .set_data = set_data,
                              .random_bits = random_bits,
                              .new_id = new_id,
                              .print = print}};
}

void sim_host_free(SimHost *host) {
    for (size_t i = 0; i < host->queued.count; i++)
        command_release(host->queued.items[i]);
    array_free(&host->queued);
    if (host->sim->call_result.capacity > KEPT_SPACE_BYTES)
        output_free(&host->sim->call_result);
}
