// The removals belong to the tick, so its hash, its snapshot and every read after it agree that
// they have happened. But the tick's contacts are read afterwards too, and their geometry is worked
// out on demand from the sprites. So the details of a removed sprite's contacts are worked out
// here, while it still exists, and kept in `Removals` until the next tick.
//
// A committed tick cannot be undone, so nothing here uses the undo log or asks for memory after
// removal_prepare. What is left is the state that sprite.remove and joint.remove would leave.
#include "dynamics/removal/removal.h"

#include "dynamics/joint_readings.h"
#include "dynamics/removal/fragile.h"
#include "world/internal.h"

#include <assert.h>
#include <stdlib.h>

void removal_begin(World *world) {
    Removals *removals = &world->removals;
    if (removals->ids.count > 0) {
        map_clear(&removals->sprite_by_id);
        map_clear(&removals->detail_by_report);
    }
    removals->ids.count = removals->sprites.count = removals->details.count = 0;
    removals->joints.count = removals->edited_count = 0;
}

// Adds the sprites whose last tick this is to the fragile ones in `ids`, and indexes them all.
static bool add_expiring(World *world) {
    Removals *removals = &world->removals;
    const Lifetimes *lifetimes = &world->sprites.lifetimes;
    for (size_t i = 0; i < lifetimes->all.count; i++)
        if (lifetimes->all.items[i].ticks_left == 1 &&
            !array_push(world->heap, &removals->ids, lifetimes->all.items[i].id))
            return false;
    if (!array_reserve(world->heap, &removals->sprites, removals->ids.count) ||
        !map_reserve(world->heap, &removals->sprite_by_id, removals->ids.count))
        return false;
    for (size_t i = 0; i < removals->ids.count; i++) {
        uint32_t id = removals->ids.items[i];
        if (removals_find_sprite(removals, id))
            continue;
        Slot slot = world_find(world, id);
        map_put(&removals->sprite_by_id, id, (uint32_t)removals->sprites.count);
        removals->sprites.items[removals->sprites.count++] =
            (RemovedSprite){id, world_profile(world, slot)->layer, world_box(world, slot)};
    }
    return true;
}

static bool names_removed_sprite(const Removals *removals, uint64_t pair) {
    return removals_find_sprite(removals, (uint32_t)(pair >> 32)) ||
           removals_find_sprite(removals, (uint32_t)pair);
}

static void count_report(World *world, Report report, size_t *count) {
    (void)world, (void)report;
    ++*count;
}

static void keep_detail(World *world, Report report, size_t *count) {
    Removals *removals = &world->removals;
    assert(*count < removals->details.capacity);
    removals->details.items[*count] = report_detail(world, &report);
    map_put(&removals->detail_by_report, removals_report_key(&report), (uint32_t)(*count)++);
}

// Visits the begins and stays of the sprites that are to go. A contact that has begun is visited
// as a stay too, since a view that opens before the next tick gets it as one.
static void visit_reports(World *world, void (*visit)(World *, Report, size_t *), size_t *count) {
    const Contacts *contacts = &world->contacts;
    for (size_t i = 0; i < contacts->changes.count; i++) {
        Report report = contacts_change(contacts, i);
        if (report.touch != NO_INDEX &&
            names_removed_sprite(&world->removals, contacts->changes.items[i].key))
            visit(world, report, count);
    }
    for (uint32_t i = 0; i < contacts->list.count; i++) {
        uint64_t key = contacts->list.items[i].key;
        if ((contacts->list.items[i].flags & CONTACT_TOUCHING) &&
            names_removed_sprite(&world->removals, key))
            visit(world, (Report){(uint32_t)(key >> 32), (uint32_t)key, PHASE_STAY, i, NO_INDEX},
                  count);
    }
}

bool removal_prepare(World *world) {
    Removals *removals = &world->removals;
    if (!fragile_resolve(world, &removals->ids) || !add_expiring(world) ||
        !array_reserve(world->heap, &removals->joints, world->joints.breakable_count))
        return false;
    size_t count = 0;
    if (removals->sprites.count > 0)
        visit_reports(world, count_report, &count);
    return array_reserve(world->heap, &removals->details, count) &&
           map_reserve(world->heap, &removals->detail_by_report, count);
}

// A static end is left unmarked, or a joint that breaks off the ground would wake all on that
// ground.
static void remove_joint(World *world, uint32_t id) {
    const JointRecord *record = joints_find(&world->joints, id);
    for (int end = 0; end < 2; end++)
        if (!(world_flags(world, record->slots[end]) & IS_STATIC))
            sprites_mark(&world->sprites, record->slots[end], MARK_WAKE | MARK_RESHAPED);
    joints_erase(world, id);
}

static int compare_joints(const void *a, const void *b) {
    uint32_t id_a = ((const BrokenJoint *)a)->id;
    uint32_t id_b = ((const BrokenJoint *)b)->id;
    return (id_a > id_b) - (id_a < id_b);
}

static void break_joints(World *world) {
    Removals *removals = &world->removals;
    for (size_t i = 0; i < world->joints.records.count; i++) {
        const JointRecord *record = &world->joints.records.items[i];
        const Joint *joint = &record->joint;
        if (!joint_can_break(joint))
            continue;
        JointLoad load = joint_load(world, record);
        if (load.force > optional_or(joint->break_force, INFINITY) ||
            load.torque > optional_or(joint->break_torque, INFINITY))
            removals->joints.items[removals->joints.count++] =
                (BrokenJoint){joint->id, joint->a, joint->b};
    }
    qsort(removals->joints.items, removals->joints.count, sizeof(BrokenJoint), compare_joints);
    for (size_t i = 0; i < removals->joints.count; i++)
        remove_joint(world, removals->joints.items[i].id);
}

static void remove_sprite(World *world, Slot slot) {
    Sprites *sprites = &world->sprites;
    while (sprites->links[slot].first_joint != 0)
        remove_joint(world, sprites->links[slot].first_joint);
    world->settings.field_lost |= world_profile(world, slot)->has_field;
    traits_ref_release(&sprites->profiles, &sprites->traits_ref[slot]);
    sprites_erase(sprites, slot);
}

void removal_commit(World *world) {
    Removals *removals = &world->removals;
    if (removals->sprites.count > 0) {
        size_t count = 0;
        visit_reports(world, keep_detail, &count);
        removals->details.count = count; // only now does report_detail look among them
    }
    if (world->joints.breakable_count > 0)
        break_joints(world);
    for (size_t i = 0; i < removals->sprites.count; i++)
        remove_sprite(world, world_find(world, removals->sprites.items[i].id));
    lifetimes_count_down(&world->sprites.lifetimes);
    removals->edited_count = world->sprites.edited.count;
}
