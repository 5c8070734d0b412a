#include "sim/apply.h"

#include "sim/commands/edit.h"

#include <assert.h>

static bool set_room(Sim *sim, const Command *command, Error *error) {
    if (command->data)
        game_set_data(&sim->game, command->data);
    if (command_has(command, "seed"))
        sim->game.seed = (uint64_t)command->seed;
    return (!command_has(command, "gravity") ||
            world_set_gravity(sim->world, command->gravity, error)) &&
           (command->substeps == 0 || world_set_substeps(sim->world, command->substeps, error));
}

// A timer that is set once the tick's timers have begun to fire counts from that tick's end.
static bool set_timer(Sim *sim, Command *command, Error *error) {
    Timer timer = {.set = command, .started = sim->now + (sim->stage == STAGE_TIMERS)};
    return schedule_set_timer(&sim->schedule, sim->heap, timer, world_settings(sim->world).rate,
                              error);
}

static bool emit(Sim *sim, Command *command, Error *error) {
    Notice notice = {.kind = NOTICE_MESSAGE, .index = sim->messages++, .command = command};
    return notices_add(&sim->notices, sim->heap, &notice, error);
}

bool apply_command(Sim *sim, Command *command, Walk *walk, Error *error) {
    World *world = sim->world;
    if (sim->stage == STAGE_BETWEEN_TICKS && sim->hooks.before_edit)
        sim->hooks.before_edit(sim->hooks.context, command);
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
        return set_room(sim, command, error);
    case COMMAND_ROOM_EMIT:
        return emit(sim, command, error);
    case COMMAND_WAITING_CLEAR:
        waiting_clear(&sim->schedule.waiting, sim->heap,
                      command_has(command, "order") ? &command->cleared_order : NULL);
        return true;
    case COMMAND_TIMER_SET:
        return set_timer(sim, command, error);
    default:
        assert(command->kind == COMMAND_TIMER_REMOVE);
        return schedule_remove_timer(&sim->schedule, sim->heap, command->name, error);
    }
}
