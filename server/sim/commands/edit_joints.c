#include "sim/commands/edit.h"

#define DEFINING_FIELDS FIELD_SPAN(JOINT_FIELD_KIND, JOINT_FIELD_B)

// Applies the patch to a copy. A change of kind keeps only the fields that mean the same in every
// kind.
static Joint patched_joint(const Joint *old, const JointPatch *patch, bool new_kind) {
    Joint joint = {0};
    if (old && !new_kind)
        joint = *old;
    else if (old)
        fields_copy(&joint_table, &joint, old,
                    FIELD_SPAN(JOINT_FIELD_ID, JOINT_FIELD_COLLIDE) | FIELD_BIT(JOINT_FIELD_BREAK));
    if (new_kind && patch->joint.kind == JOINT_PRISMATIC)
        joint.axis = (Vec2){1, 0};
    if (new_kind && patch->joint.kind == JOINT_WHEEL)
        joint.axis = (Vec2){0, 1};
    fields_copy(&joint_table, &joint, &patch->joint, patch->fields);
    return joint;
}

// Makes the sprites' present poses the joint's rest pose, and clears its solver state.
static bool set_rest_pose(const World *world, Joint *joint, FieldSet given, Error *error) {
    Slot a;
    Slot b;
    if (!edit_find_sprite(world, joint->a, "a", &a, error) ||
        !edit_find_sprite(world, joint->b, "b", &b, error))
        return false;
    memset(joint->impulses, 0, sizeof joint->impulses);
    joint->force = joint->torque = 0;
    joint->rest_angle = world_motion(world, b).angle - world_motion(world, a).angle;
    if (joint->kind != JOINT_DISTANCE || (given & FIELD_BIT(JOINT_FIELD_LENGTH)))
        return true;
    joint->length = vec_length(vec_sub(pose_apply(world_pose(world, b), joint->anchor_b),
                                       pose_apply(world_pose(world, a), joint->anchor_a)));
    return range_check(RANGE_LENGTH, joint->length, error) || error_in_field(error, "length");
}

static bool set_joint(World *world, const JointPatch *patch, Error *error) {
    const Joint *old = world_joint(world, patch->joint.id);
    bool has_kind = patch->fields & FIELD_BIT(JOINT_FIELD_KIND);
    if (!old && !has_kind)
        return error_set(error, ERROR_NOT_FOUND, "id: no joint %u, and no kind to create it",
                         patch->joint.id);
    if (!old && (DEFINING_FIELDS & ~patch->fields))
        return error_set(error, ERROR_INVALID, "%s: is required for a new joint",
                         fields_name(&joint_table, DEFINING_FIELDS & ~patch->fields));

    bool new_kind = !old || (has_kind && patch->joint.kind != old->kind);
    Joint joint = patched_joint(old, patch, new_kind);
    if (!joint_check(&joint, patch->fields, error))
        return false;
    bool remade = new_kind || joint.a != old->a || joint.b != old->b;
    if (remade && !set_rest_pose(world, &joint, patch->fields, error))
        return false;
    return world_put_joint(world, &joint, error);
}

bool edit_joint_set(World *world, const Command *command, Error *error) {
    for (size_t i = 0; i < command->joints.count; i++)
        if (!set_joint(world, &command->joints.items[i], error))
            return error_in_item(error, i) || error_in_field(error, "joints");
    return true;
}

bool edit_joint_remove(World *world, const Command *command, Error *error) {
    for (size_t i = 0; i < command->ids.count; i++)
        if (!world_remove_joint(world, command->ids.items[i], error))
            return false;
    return true;
}
