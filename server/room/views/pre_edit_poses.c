#include "room/views/pre_edit_poses.h"

#include "dynamics/walker/riders.h"

static const FieldSet POSE_FIELDS = FIELD_BIT(SPRITE_FIELD_POS) | FIELD_BIT(SPRITE_FIELD_ANGLE) |
                                    FIELD_BIT(SPRITE_FIELD_TYPE) | FIELD_BIT(SPRITE_FIELD_SHAPE) |
                                    FIELD_BIT(SPRITE_FIELD_SENSOR) |
                                    FIELD_BIT(SPRITE_FIELD_ONE_WAY);

static void keep(PreEditPoses *pre_edit, const World *world, uint32_t id) {
    size_t count = pre_edit->poses.count;
    Slot slot = world_find(world, id);
    if (slot == NO_SLOT || map_get(&pre_edit->places, id) != MAP_MISSING)
        return;
    ContactPose pose = report_contact_pose(world, slot);
    // A new sprite has no contacts, and a paused room may see any number of them come and go.
    if ((pose.flags & MARK_NEW) || !map_reserve(pre_edit->heap, &pre_edit->places, count + 1) ||
        !array_push(pre_edit->heap, &pre_edit->poses, pose))
        return;
    shape_retain(pose.shape);
    map_put(&pre_edit->places, id, (uint32_t)count);
}

static void keep_with_riders(PreEditPoses *pre_edit, World *world, uint32_t id) {
    Slot slot = world_find(world, id);
    Riders riders = {0};
    keep(pre_edit, world, id);
    if (slot != NO_SLOT && riders_find(&riders, world, slot, (Vec2){0, 0}))
        for (size_t i = 1; i < riders.count; i++)
            keep(pre_edit, world, world_id(world, riders.items[i].slot));
    array_free(&riders);
}

void pre_edit_poses_save(PreEditPoses *pre_edit, World *world, const Command *command) {
    if (report_bound(world) == 0)
        return;
    for (size_t i = 0; i < command->sprites.count; i++)
        if (command->sprites.items[i].fields & POSE_FIELDS)
            keep(pre_edit, world, command->sprites.items[i].sprite.id);
    for (size_t i = 0; command->teleport && i < command->moves.count; i++)
        keep(pre_edit, world, command->moves.items[i].id);
    for (size_t i = 0; command->kind == COMMAND_SPRITE_REMOVE && i < command->ids.count; i++)
        keep(pre_edit, world, command->ids.items[i]);
    if (command->kind == COMMAND_SPRITE_WALK || command->kind == COMMAND_TILES_SET)
        keep_with_riders(pre_edit, world, command->id);
}

void pre_edit_poses_clear(PreEditPoses *pre_edit) {
    map_clear(&pre_edit->places);
    while (pre_edit->poses.count > 0)
        shape_release(pre_edit->poses.items[--pre_edit->poses.count].shape);
}

void pre_edit_poses_free(PreEditPoses *pre_edit) {
    pre_edit_poses_clear(pre_edit);
    map_free(&pre_edit->places);
    array_free(&pre_edit->poses);
}

bool pre_edit_poses_has_moved(const PreEditPoses *pre_edit, const World *world, uint32_t id) {
    Slot slot = world_find(world, id);
    uint32_t place = map_get(&pre_edit->places, id);
    if (slot == NO_SLOT || place == MAP_MISSING)
        return slot == NO_SLOT;
    const ContactPose *old = &pre_edit->poses.items[place];
    ContactPose now = report_contact_pose(world, slot);
    return now.shape != old->shape || !vec_equal(now.pose.pos, old->pose.pos) ||
           now.pose.rot.cos != old->pose.rot.cos || now.pose.rot.sin != old->pose.rot.sin;
}

bool pre_edit_poses_detail(const PreEditPoses *pre_edit, const World *world, const Report *stay,
                           ReportDetail *detail) {
    const uint32_t ids[] = {stay->a, stay->b};
    const uint32_t places[] = {map_get(&pre_edit->places, stay->a),
                               map_get(&pre_edit->places, stay->b)};
    if (places[0] == MAP_MISSING && places[1] == MAP_MISSING)
        return false;
    ContactPose poses[2];
    for (int i = 0; i < 2; i++) {
        Slot slot = world_find(world, ids[i]);
        if (places[i] == MAP_MISSING && slot == NO_SLOT)
            return false;
        poses[i] = places[i] == MAP_MISSING ? report_contact_pose(world, slot)
                                            : pre_edit->poses.items[places[i]];
    }
    *detail = report_detail_between(world, stay, &poses[0], &poses[1]);
    return true;
}
