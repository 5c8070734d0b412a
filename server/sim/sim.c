// Every change to a room is a transaction. A command edits the world through its undo log, and is
// rolled back if any part of it fails. A tick is one larger transaction: the due calls, the timers'
// calls and the step. The schedule and the tick number advance only after all of that has
// succeeded, so a tick that fails can be tried again and gives what it would have given.
#include "sim/sim.h"

#include "base/hash.h"
#include "dynamics/step.h"
#include "sim/commands/edit.h"
#include "sim/state.h"

#include <assert.h>
#include <stdio.h>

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
    if (!copy || !schedule_copy(&copy->schedule, &sim->schedule, heap)) {
        sim_destroy(copy);
        return NULL;
    }
    copy->now = sim->now;
    return copy;
}

void sim_destroy(Sim *sim) {
    if (!sim)
        return;
    world_destroy(sim->world);
    schedule_free(&sim->schedule);
    array_free(&sim->notices);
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
    return hash_words(words, seed);
}

size_t sim_waiting_count(const Sim *sim) {
    return sim->schedule.waiting.all.count;
}

size_t sim_timer_count(const Sim *sim) {
    return sim->schedule.timers.count;
}

const NoticeArray *sim_notices(const Sim *sim) {
    return &sim->notices;
}

static double rate_of(const Sim *sim) {
    return world_settings(sim->world).rate;
}

static bool run_command(Sim *sim, Command *command, Walk *walk, Error *error) {
    World *world = sim->world;
    switch (command->kind) {
    case COMMAND_SPRITE_SET:
        return edit_sprite_set(world, command, error);
    case COMMAND_SPRITE_REMOVE:
        return edit_sprite_remove(world, command, error);
    case COMMAND_SPRITE_MOVE:
        return edit_sprite_move(world, command, error);
    case COMMAND_SPRITE_PUSH:
        return edit_sprite_push(world, command, error);
    case COMMAND_SPRITE_WALK:
        return edit_sprite_walk(world, command, walk, error);
    case COMMAND_TILES_SET:
        return edit_tiles_set(world, command, error);
    case COMMAND_JOINT_SET:
        return edit_joint_set(world, command, error);
    case COMMAND_JOINT_REMOVE:
        return edit_joint_remove(world, command, error);
    case COMMAND_ROOM_SET:
        return (!command_has(command, "gravity") ||
                world_set_gravity(world, command->gravity, error)) &&
               (command->substeps == 0 || world_set_substeps(world, command->substeps, error));
    case COMMAND_WAITING_CLEAR:
        waiting_clear(&sim->schedule.waiting, sim->heap,
                      command_has(command, "order") ? &command->cleared_order : NULL);
        return true;
    case COMMAND_TIMER_SET:
        return schedule_set_timer(&sim->schedule, sim->heap,
                                  (Timer){.set = command, .started = sim->now}, rate_of(sim),
                                  error);
    default:
        assert(command->kind == COMMAND_TIMER_REMOVE);
        schedule_remove_timer(&sim->schedule, command->name);
        return true;
    }
}

static bool run_atomically(Sim *sim, Command *command, Walk *walk, Error *error) {
    Savepoint before = world_savepoint(sim->world);
    uint64_t hash = world_hash(sim->world);
    if (run_command(sim, command, walk, error))
        return true;
    world_rollback(sim->world, before);
    assert(world_hash(sim->world) == hash);
    return false;
}

bool sim_apply(Sim *sim, Command *command, Walk *walk, Error *error) {
    if (!command_check_rules(command, sim_rules(sim), error))
        return false;
    if (command->waits)
        return waiting_add(&sim->schedule.waiting, sim->heap, command, sim->now, error);
    bool applied = run_atomically(sim, command, walk, error);
    world_commit(sim->world);
    return applied;
}

static bool add_notice(Sim *sim, Notice notice, const char *timer, Error *error) {
    snprintf(notice.timer, sizeof notice.timer, "%s", timer);
    return array_push(sim->heap, &sim->notices, notice) || error_out_of_memory(error);
}

// A due call that is refused is skipped. One that runs out of memory fails the whole tick, because
// a replay with more memory would not skip it.
static bool run_due_call(Sim *sim, Command *call, const char *timer, Error *error) {
    if (run_atomically(sim, call, NULL, error))
        return true;
    Notice notice = {.kind = NOTICE_FAILED, .method = command_method(call->kind), .error = *error};
    return !error_is_out_of_memory(error) && add_notice(sim, notice, timer, error);
}

static bool fire_timer(Sim *sim, const Command *timer, Error *error) {
    for (size_t i = 0; i < timer->calls.count; i++)
        if (!run_due_call(sim, timer->calls.items[i], timer->name, error))
            return false;
    return add_notice(sim, (Notice){.kind = NOTICE_TIMER}, timer->name, error);
}

// Calls that can wait edit only the world, so the timers need no rolling back.
static bool run_due(Sim *sim, uint64_t tick, Error *error) {
    Schedule *schedule = &sim->schedule;
    if (!waiting_take_due(&schedule->waiting, sim->heap, tick))
        return error_out_of_memory(error);
    for (size_t i = 0; i < schedule->waiting.due.count; i++)
        if (!run_due_call(sim, schedule->waiting.due.items[i].command, "", error))
            return false;
    for (size_t i = 0; i < schedule->timers.count; i++) {
        const Timer *timer = &schedule->timers.items[i];
        if (timer_is_due(timer, tick, rate_of(sim)) && !fire_timer(sim, timer->set, error))
            return false;
    }
    return true;
}

bool sim_tick(Sim *sim, Error *error) {
    sim->notices.count = 0;
    if ((double)sim->now >= WHOLE_MAX)
        return error_set(error, ERROR_LIMIT, "the room is at the last tick that can be counted");
    Savepoint before = world_savepoint(sim->world);
    assert(before == 0); // every call has committed
    Error failure;
    if (!run_due(sim, sim->now + 1, &failure) || !world_step(sim->world, &failure)) {
        world_rollback(sim->world, before);
        world_commit(sim->world);
        waiting_put_back_due(&sim->schedule.waiting);
        sim->notices.count = 0;
        assert(failure.code == ERROR_LIMIT);
        *error = failure;
        return false;
    }
    schedule_advance(&sim->schedule, ++sim->now, rate_of(sim));
    return true;
}
