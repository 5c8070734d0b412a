#include "world/store/joints.h"

#include "base/hash.h"
#include "world/state.h"

#include <assert.h>

void joints_free(Joints *joints) {
    array_free(&joints->records);
    array_free(&joints->by_id);
    map_free(&joints->index_by_id);
    map_free(&joints->exempt_pairs);
}

bool joints_reserve(World *world) {
    Joints *joints = &world->joints;
    size_t wanted = joints->records.count + 1;
    return array_reserve(world->heap, &joints->records, wanted) &&
           map_reserve(world->heap, &joints->index_by_id, wanted) &&
           map_reserve(world->heap, &joints->exempt_pairs, wanted);
}

JointRecord *joints_find(const Joints *joints, uint32_t id) {
    uint32_t index = map_get(&joints->index_by_id, id);
    return index == MAP_MISSING ? NULL : &joints->records.items[index];
}

// Absent settings leave the hash alone, so a joint without them hashes as under rules 1.
static uint64_t hash_optional_settings(const Joint *joint, uint64_t hash) {
    const OptionalReal settings[] = {joint->spring_target, joint->spring_max, joint->break_force,
                                     joint->break_torque};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const uint64_t words[] = {i, word_of_real(settings[i].value)};
        if (settings[i].given)
            hash = hash_words(words, hash);
    }
    return hash;
}

uint64_t joint_settings_hash(const Joint *joint) {
    const uint64_t words[] = {
        (uint64_t)joint->id << 32 | joint->kind | joint->collide << 8 | joint->has_limits << 9 |
            joint->has_spring << 10 | joint->has_motor << 11,
        (uint64_t)joint->a << 32 | joint->b,
        word_of_real(joint->anchor_a.x),
        word_of_real(joint->anchor_a.y),
        word_of_real(joint->anchor_b.x),
        word_of_real(joint->anchor_b.y),
        word_of_real(joint->axis.x),
        word_of_real(joint->axis.y),
        word_of_real(joint->length),
        word_of_real(joint->rest_angle),
        word_of_real(joint->lower),
        word_of_real(joint->upper),
        word_of_real(joint->spring_hz),
        word_of_real(joint->spring_damping),
        word_of_real(joint->motor_speed),
        word_of_real(joint->motor_max),
    };
    return hash_words(words, 0);
}

uint64_t joint_record_rehash(JointRecord *record) {
    const Joint *joint = &record->joint;
    uint64_t impulses[JOINT_IMPULSES];
    for (int i = 0; i < JOINT_IMPULSES; i++)
        impulses[i] = word_of_real(joint->impulses[i]);
    uint64_t hash = hash_optional_settings(joint, hash_words(impulses, record->settings_hash));
    uint64_t load = word_of_floats(joint->force, joint->torque);
    if (load != 0)
        hash = hash_mix(hash, load);
    uint64_t change = hash - record->hash;
    record->hash = hash;
    return change;
}

static void count_exemption(Joints *joints, const Joint *joint, int change) {
    if (joint->collide)
        return;
    uint64_t key = pair_key(joint->a, joint->b);
    uint32_t count = map_get(&joints->exempt_pairs, key);
    count = (count == MAP_MISSING ? 0 : count) + (uint32_t)change;
    if (count > 0)
        map_put(&joints->exempt_pairs, key, count);
    else
        map_remove(&joints->exempt_pairs, key);
}

// Makes `after` follow `before` on a sprite's list. Either id may be 0, for the list's end.
static void link_on_sprite(World *world, Slot slot, uint32_t before, uint32_t after) {
    JointRecord *first = joints_find(&world->joints, before);
    JointRecord *second = joints_find(&world->joints, after);
    if (second)
        second->previous[second->slots[1] == slot] = before;
    if (first) {
        first->next[first->slots[1] == slot] = after;
        return;
    }
    world->sprites.links[slot].first_joint = after;
    uint32_t *flags = &world->sprites.header[slot].flags;
    *flags = after ? *flags | HAS_JOINTS : *flags & ~(uint32_t)HAS_JOINTS;
}

void joints_add(World *world, const Joint *joint) {
    assert(world->joints.records.count < world->joints.records.capacity);
    Joints *joints = &world->joints;
    const Map *slot_by_id = &world->sprites.slot_by_id;
    map_put(&joints->index_by_id, joint->id, (uint32_t)joints->records.count);
    JointRecord *record = &joints->records.items[joints->records.count++];
    *record = (JointRecord){
        .joint = *joint, .slots = {map_get(slot_by_id, joint->a), map_get(slot_by_id, joint->b)}};
    for (int end = 0; end < 2; end++) {
        Slot slot = record->slots[end];
        link_on_sprite(world, slot, joint->id, world->sprites.links[slot].first_joint);
        link_on_sprite(world, slot, 0, joint->id);
    }
    count_exemption(joints, joint, 1);
    joints->breakable_count += joint_can_break(joint);
    record->settings_hash = joint_settings_hash(joint);
    joints->hash += joint_record_rehash(record);
    joints->by_id.count = 0;
}

void joints_erase(World *world, uint32_t id) {
    assert(joints_find(&world->joints, id));
    Joints *joints = &world->joints;
    uint32_t index = map_get(&joints->index_by_id, id);
    JointRecord *record = &joints->records.items[index];
    for (int end = 0; end < 2; end++)
        link_on_sprite(world, record->slots[end], record->previous[end], record->next[end]);
    count_exemption(joints, &record->joint, -1);
    joints->breakable_count -= joint_can_break(&record->joint);
    joints->hash -= record->hash;
    *record = joints->records.items[--joints->records.count];
    map_put(&joints->index_by_id, record->joint.id, index);
    map_remove(&joints->index_by_id, id);
    joints->by_id.count = 0;
}

bool joints_sort(World *world) {
    Joints *joints = &world->joints;
    size_t count = joints->records.count;
    if (joints->by_id.count == count)
        return true;
    if (!array_reserve(world->heap, &joints->by_id, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        joints->by_id.items[i] = (Keyed){joints->records.items[i].joint.id, i, 0};
    joints->by_id.count = count;
    bool sorted = world_sort(world, &joints->by_id);
    joints->by_id.count = sorted ? count : 0;
    return sorted;
}
