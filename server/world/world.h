// A world holds a room's sprites, joints and contacts. This is how they are read and edited
// between ticks. Values are taken as valid: checking them is the commands' job.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "world/backend.h"
#include "world/joint.h"
#include "world/rules.h"
#include "world/sprite.h"

typedef struct World World;

// Where a sprite is kept, for as long as it exists. Slots must never decide an order.
typedef uint32_t Slot;
#define NO_SLOT UINT32_MAX

typedef struct WorldSettings {
    const Rules *rules; // never NULL; not hashed
    double rate;        // ticks per second
    Vec2 gravity;
    bool sleep;
    bool gravity_changed; // a mark for the next tick, which wakes everything
} WorldSettings;

// NULL if memory runs out.
World *world_create(Heap *heap, WorldSettings settings, Backend backend);
// An independent world in the same state, for the same thread: it shares shapes and data.
World *world_copy(World *world, Heap *heap);
// A copy that goes on under newer rules, with nothing woken. NULL if memory runs out.
World *world_carry_forward(World *world, const Rules *rules);
// Takes NULL.
void world_destroy(World *world);

Heap *world_heap(const World *world);
WorldSettings world_settings(const World *world);
// Covers the settings, sprites, joints and contacts. It costs nothing: edits and ticks keep it.
uint64_t world_hash(const World *world);

// Reading sprites.

size_t world_sprite_count(const World *world);
Slot world_find(const World *world, uint32_t id);
// The shape and data are borrowed, and last until the sprite is next edited.
Sprite world_sprite(const World *world, Slot slot);
uint32_t world_id(const World *world, Slot slot);
bool world_is_kinematic(const World *world, Slot slot);
Pose world_pose(const World *world, Slot slot);
Shape *world_shape(const World *world, Slot slot);
Traits world_traits(const World *world, Slot slot);

typedef struct Motion {
    double angle;
    Vec2 vel;
    double spin;
} Motion;
Motion world_motion(const World *world, Slot slot);

// For those who mirror a world. `created` tells a sprite from an earlier one with its id, and
// `edited` grows whenever its traits change. Neither is state.
typedef struct Revision {
    uint64_t created, edited;
} Revision;
Revision world_revision(const World *world, Slot slot);

// Every sprite's slot in id order, good until one is added or removed. NULL if memory runs out.
const Slot *world_slots_by_id(World *world);

// Reading joints.

size_t world_joint_count(const World *world);
// NULL if there is none. Good until the next edit.
const Joint *world_joint(const World *world, uint32_t id);
// Appends every joint's id, in order.
bool world_joint_ids(World *world, Heap *heap, U32Array *ids);

// Editing. Each edit is all or nothing and fails only with ERROR_LIMIT. Edits can be taken back
// until world_commit, which every series of them must end with; a finished tick commits too.

typedef size_t Savepoint;
Savepoint world_savepoint(const World *world);
// Cannot fail.
void world_rollback(World *world, Savepoint savepoint);
void world_commit(World *world);

// Adds a sprite or replaces the one with its id, and retains its shape and data.
bool world_put(World *world, const Sprite *sprite, Error *error);
// Sets a kinematic sprite's `to` and `to_angle`, as world_put would but far faster.
bool world_set_target(World *world, Slot slot, Vec2 to, double to_angle, Error *error);
// Also removes its joints.
bool world_remove(World *world, Slot slot, Error *error);
// Adds or replaces. Both of its sprites must exist, and differ.
bool world_put_joint(World *world, const Joint *joint, Error *error);
// Passes over an unknown id.
bool world_remove_joint(World *world, uint32_t id, Error *error);
bool world_set_gravity(World *world, Vec2 gravity, Error *error);
