#include "sim/sim.h"

#include "base/hash.h"
#include "sim/game/handlers.h"
#include "sim/tick.h"
#include "sim/transaction.h"

// Takes over the world, which may be NULL.
static Sim *sim_with_world(World *world, Heap *heap) {
    Sim *sim = world ? heap_alloc(heap, 1, sizeof *sim) : NULL;
    if (!sim) {
        world_destroy(world);
        return NULL;
    }
    *sim = (Sim){.heap = heap, .world = world};
    return sim;
}

Sim *sim_create(Heap *heap, WorldSettings settings, Backend backend) {
    return sim_with_world(world_create(heap, settings, backend), heap);
}

Sim *sim_copy(Sim *sim, Heap *heap) {
    Sim *copy = sim_with_world(world_copy(sim->world, heap), heap);
    if (!copy || !schedule_copy(&copy->schedule, &sim->schedule, heap) ||
        !pending_events_load(&copy->events, heap, output_bytes(&sim->events.records))) {
        sim_destroy(copy);
        return NULL;
    }
    copy->now = sim->now;
    copy->game = game_copy(&sim->game);
    copy->messages = sim->messages;
    copy->hooks.cpu_clock = sim->hooks.cpu_clock;
    return copy;
}

void sim_destroy(Sim *sim) {
    if (!sim)
        return;
    world_destroy(sim->world);
    schedule_free(&sim->schedule);
    game_free(&sim->game);
    pending_events_free(&sim->events);
    notices_clear(&sim->notices);
    array_free(&sim->notices);
    map_free(&sim->work.by_player);
    map_free(&sim->work.ran_out);
    output_free(&sim->call_result);
    heap_free(sim);
}

bool sim_carry_forward(Sim *sim, const Rules *rules, Error *error) {
    uint32_t present = sim_rules(sim)->number;
    if (rules->number == present)
        return true;
    if (rules->number < present)
        return error_set(error, ERROR_STATE, "rules: a state cannot go back from rules %u to %u",
                         present, rules->number);
    World *carried = world_carry_forward(sim->world, rules);
    if (!carried)
        return error_out_of_memory(error);
    world_destroy(sim->world);
    sim->world = carried;
    return true;
}

World *sim_world(const Sim *sim) {
    return sim->world;
}

const Rules *sim_rules(const Sim *sim) {
    return world_settings(sim->world).rules;
}

uint64_t sim_now(const Sim *sim) {
    return sim->now;
}

uint64_t sim_hash(const Sim *sim) {
    // The same under all rules, so that a room which no switch affects keeps its hashes.
    const uint64_t seed = 1;
    uint64_t words[] = {sim->now, sim->schedule.hash, world_hash(sim->world)};
    uint64_t hash = hash_words(words, seed);
    if (game_is_unused(&sim->game))
        return hash;
    uint64_t game_words[] = {game_hash(&sim->game), sim->events.hash};
    return hash_words(game_words, hash);
}

size_t sim_waiting_count(const Sim *sim) {
    return sim->schedule.waiting.all.count;
}

const Schedule *sim_schedule(const Sim *sim) {
    return &sim->schedule;
}

size_t sim_timer_count(const Sim *sim) {
    return sim->schedule.timers.count;
}

const NoticeArray *sim_notices(const Sim *sim) {
    return &sim->notices;
}

const GameState *sim_game(const Sim *sim) {
    return &sim->game;
}

void sim_set_hooks(Sim *sim, SimHooks hooks) {
    sim->hooks = hooks;
}

bool sim_apply(Sim *sim, Command *command, Walk *walk, Error *error) {
    notices_clear(&sim->notices);
    if (!command_check_rules(command, sim_rules(sim), error))
        return false;
    if (command->waits)
        return waiting_add(&sim->schedule.waiting, sim->heap, command, sim->now, error);
    if (command->kind == COMMAND_INPUT_RAN_OUT)
        return handlers_expect_running_out(sim, command->index, error);
    bool applied = tick_run_command(sim, command, walk, error);
    transaction_commit(sim);
    return applied;
}

bool sim_tick(Sim *sim, Error *error) {
    notices_clear(&sim->notices);
    return tick_run(sim, error);
}
