// Editing a world between ticks. Values are taken as valid: checking them is the commands' job.
//
// Each edit is all or nothing, and fails only with ERROR_LIMIT. Edits can be rolled back until
// world_commit, which every series of them must end with; a finished tick commits too.
#pragma once

#include "base/error.h"
#include "world/joint.h"
#include "world/types.h"

typedef size_t Savepoint;
Savepoint world_savepoint(const World *world);
// Cannot fail.
void world_rollback(World *world, Savepoint savepoint);
void world_commit(World *world);

// Adds a sprite or replaces the one with its id, and retains its data, and its shape or an equal.
bool world_put(World *world, const Sprite *sprite, Error *error);
// For tile_edit.c: replaces a sprite, and gives it these marks rather than those its change calls
// for.
bool world_put_with_marks(World *world, const Sprite *sprite, uint32_t marks, Error *error);
// Sets a kinematic sprite's `to` and `to_angle`, as world_put would but far faster.
bool world_set_target(World *world, Slot slot, Vec2 to, double to_angle, Error *error);
// Also removes its joints.
bool world_remove(World *world, Slot slot, Error *error);
// Adds or replaces. Both of its sprites must exist, and differ.
bool world_put_joint(World *world, const Joint *joint, Error *error);
// Ignores an unknown id.
bool world_remove_joint(World *world, uint32_t id, Error *error);
// A change to either of these wakes every sprite.
bool world_set_gravity(World *world, Vec2 gravity, Error *error);
bool world_set_substeps(World *world, uint32_t substeps, Error *error);
