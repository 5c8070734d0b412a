#include "world/store/read.h"

#include "world/state.h"
#include "world/store/joints.h"
#include "world/store/sprites.h"

#include <assert.h>

size_t world_sprite_count(const World *world) {
    return world->sprites.slot_by_id.count;
}

Slot world_find(const World *world, uint32_t id) {
    return map_get(&world->sprites.slot_by_id, id);
}

Sprite world_sprite(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    return (Sprite){.id = sprites->header[slot].id,
                    .marks = sprites->header[slot].flags & MARK_ALL,
                    .pos = sprites->pose[slot].pos,
                    .angle = sprites->motion[slot].angle,
                    .vel = sprites->motion[slot].vel,
                    .spin = sprites->motion[slot].spin,
                    .ground = sprites->status[slot].ground,
                    .ttl = world_ttl(world, slot),
                    .rest_ticks = sprites->status[slot].rest_ticks,
                    .asleep = sprites->header[slot].flags & IS_ASLEEP,
                    .crushed = sprites->status[slot].crushed,
                    .drop = sprites->status[slot].drop,
                    .pending = *sprites_pending_input(sprites, slot),
                    .traits = world_traits(world, slot)};
}

uint32_t world_id(const World *world, Slot slot) {
    return world->sprites.header[slot].id;
}

Pose world_pose(const World *world, Slot slot) {
    return world->sprites.pose[slot];
}

Shape *world_shape(const World *world, Slot slot) {
    return world->sprites.traits_ref[slot].shape;
}

// A turned box overstates a round shape, whose bounding circle then does better.
Box world_box(const World *world, Slot slot) {
    return shape_placed_bounds(world_shape(world, slot), world_pose(world, slot));
}

Traits world_traits(const World *world, Slot slot) {
    return traits_ref_traits(&world->sprites.profiles, &world->sprites.traits_ref[slot]);
}

Motion world_motion(const World *world, Slot slot) {
    return world->sprites.motion[slot];
}

SpriteResults world_results(const World *world, Slot slot) {
    const SpriteStatus *status = &world->sprites.status[slot];
    return (SpriteResults){status->ground, world_flags(world, slot) & IS_ASLEEP, status->crushed};
}

uint32_t world_ttl(const World *world, Slot slot) {
    return lifetimes_get(&world->sprites.lifetimes, world_id(world, slot));
}

Revision world_revision(const World *world, Slot slot) {
    return world->sprites.revision[slot];
}

const Slot *world_slots_by_id(World *world) {
    Sprites *sprites = &world->sprites;
    size_t count = world_sprite_count(world);
    if (sprites->by_id.count == count && sprites->by_id.items)
        return sprites->by_id.items;
    KeyedArray keyed = {0};
    bool listed = array_reserve(world->heap, &sprites->by_id, count + 1) &&
                  array_reserve(world->heap, &keyed, count + 1);
    assert(!listed || keyed.items);
    for (Slot slot = 0; listed && slot < sprites->capacity; slot++)
        if (sprites->header[slot].id != 0)
            keyed.items[keyed.count++] = (Keyed){sprites->header[slot].id, slot, 0};
    listed = listed && world_sort(world, &keyed);
    for (size_t i = 0; listed && i < keyed.count; i++)
        sprites->by_id.items[sprites->by_id.count++] = keyed.items[i].value;
    array_free(&keyed);
    return listed ? sprites->by_id.items : NULL;
}

bool world_pair_meets(const World *world, Slot a, Slot b) {
    const Traits *first = world_profile(world, a);
    const Traits *second = world_profile(world, b);
    return a != b && (first->layer & second->mask) && (second->layer & first->mask) &&
           !(world_flags(world, a) & world_flags(world, b) & IS_STATIC) &&
           !pair_shares_group(world, a, b) && !pair_is_exempt(world, a, b);
}

bool world_is_kinematic(const World *world, Slot slot) {
    return !(world_flags(world, slot) & (IS_STATIC | IS_DYNAMIC));
}

size_t world_joint_count(const World *world) {
    return world->joints.records.count;
}

const Joint *world_joint(const World *world, uint32_t id) {
    const JointRecord *record = joints_find(&world->joints, id);
    return record ? &record->joint : NULL;
}

bool world_joint_ids(World *world, Heap *heap, U32Array *ids) {
    const KeyedArray *by_id = &world->joints.by_id;
    if (!joints_sort(world) || !array_reserve(heap, ids, ids->count + by_id->count))
        return false;
    for (size_t i = 0; i < by_id->count; i++)
        ids->items[ids->count++] = (uint32_t)by_id->items[i].key;
    return true;
}

Pose world_pose_before(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move ? move->pose : world->sprites.pose[slot];
}

Vec2 world_velocity_at(const World *world, Slot slot, Vec2 point) {
    const Sprites *sprites = &world->sprites;
    if (world_flags(world, slot) & IS_STATIC)
        return (Vec2){0, 0};
    Vec2 arm = vec_sub(point, pose_apply(sprites->pose[slot], sprites->mass_data[slot].pivot));
    return vec_add_scaled(sprites->motion[slot].vel, vec_perp(arm), sprites->motion[slot].spin);
}
