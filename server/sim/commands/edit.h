// What each command does to a world. A command that fails may have made some of its edits, which
// the caller rolls back.
#pragma once

#include "dynamics/walker/walker.h"
#include "sim/commands/command.h"

bool edit_sprite_set(World *world, const Command *command, Error *error);
bool edit_sprite_remove(World *world, const Command *command, Error *error);
bool edit_sprite_move(World *world, const Command *command, Error *error);
bool edit_sprite_push(World *world, const Command *command, Error *error);
// `outcome` may be NULL.
bool edit_sprite_walk(World *world, const Command *command, Walk *outcome, Error *error);
bool edit_tiles_set(World *world, const Command *command, Error *error);
bool edit_joint_set(World *world, const Command *command, Error *error);
bool edit_joint_remove(World *world, const Command *command, Error *error);

// Fails with ERROR_NOT_FOUND, and `key` as the error's path.
bool edit_find_sprite(const World *world, uint32_t id, const char *key, Slot *slot, Error *error);
