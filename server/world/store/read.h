// Reading a world's sprites and joints.
#pragma once

#include "base/array.h"
#include "world/joint.h"
#include "world/types.h"

size_t world_sprite_count(const World *world);
Slot world_find(const World *world, uint32_t id);
// The shape and data are borrowed, and last until the sprite is next edited.
Sprite world_sprite(const World *world, Slot slot);
uint32_t world_id(const World *world, Slot slot);
bool world_is_kinematic(const World *world, Slot slot);
Pose world_pose(const World *world, Slot slot);
Shape *world_shape(const World *world, Slot slot);
// A bounding box that follows from the shape and pose alone.
Box world_box(const World *world, Slot slot);
Traits world_traits(const World *world, Slot slot);

Motion world_motion(const World *world, Slot slot);

// What ticks decide about a sprite, apart from its motion.
typedef struct SpriteResults {
    uint32_t ground;
    bool asleep, crushed;
} SpriteResults;
SpriteResults world_results(const World *world, Slot slot);

// Ticks until the sprite is removed, or 0 for never.
uint32_t world_ttl(const World *world, Slot slot);

Revision world_revision(const World *world, Slot slot);

// During a tick, the sprite's pose when the tick began.
Pose world_pose_before(const World *world, Slot slot);
// The velocity of the sprite's material at a point in the world.
Vec2 world_velocity_at(const World *world, Slot slot, Vec2 point);

// Whether two sprites can collide at all, going by layers, masks, types and joints.
bool world_pair_meets(const World *world, Slot a, Slot b);

// Every sprite's slot in id order, good until one is added or removed. NULL if memory runs out.
const Slot *world_slots_by_id(World *world);

size_t world_joint_count(const World *world);
// NULL if there is none. Good until the next edit.
const Joint *world_joint(const World *world, uint32_t id);
// Appends every joint's id, in order.
bool world_joint_ids(World *world, Heap *heap, U32Array *ids);
