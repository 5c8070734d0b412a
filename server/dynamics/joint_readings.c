#include "dynamics/joint_readings.h"

#include "world/internal.h"

// Rules 1 keeps no load, only the impulses of a tick's last substep: first those of the locked
// rows, which are at right angles, and from the third on those of the spring, motor and limits.
static JointLoad load_of_impulses(const Joint *joint, double substeps_per_s) {
    const float *impulses = joint->impulses;
    double first = impulses[0];
    double second = impulses[1];
    double motor = impulses[3];
    double passive = (double)impulses[2] + impulses[4] + impulses[5];
    Vec2 linear = {first, second};
    double angular = passive + motor;
    if (joint->kind == JOINT_DISTANCE) {
        linear.x += passive + motor;
        angular = 0;
    } else if (joint->kind == JOINT_PRISMATIC) {
        linear.y = passive + motor;
        angular = second;
    } else if (joint->kind == JOINT_WHEEL) {
        linear.y = passive;
        angular = motor;
    }
    return (JointLoad){vec_length(linear) * substeps_per_s, fabs(angular) * substeps_per_s};
}

JointLoad joint_load(const World *world, const JointRecord *record) {
    // The solver passes over a joint with no dynamic sprite, whose stored load may be stale.
    if (!((world_flags(world, record->slots[0]) | world_flags(world, record->slots[1])) &
          IS_DYNAMIC))
        return (JointLoad){0, 0};
    if (world->settings.rules->measures_joint_loads)
        return (JointLoad){record->joint.force, record->joint.torque};
    return load_of_impulses(&record->joint, world_substeps(world) * world->settings.rate);
}

JointReadings joint_readings(const World *world, uint32_t id) {
    const JointRecord *record = joints_find(&world->joints, id);
    const Joint *joint = &record->joint;
    Slot a = record->slots[0];
    Slot b = record->slots[1];
    Vec2 gap = vec_sub(pose_apply(world_pose(world, b), joint->anchor_b),
                       pose_apply(world_pose(world, a), joint->anchor_a));
    JointReadings readings = {.load = joint_load(world, record)};
    if (joint->kind == JOINT_DISTANCE)
        readings.travel = (OptionalReal){vec_length(gap), true};
    if (joint->kind == JOINT_PRISMATIC || joint->kind == JOINT_WHEEL)
        readings.travel = (OptionalReal){
            vec_dot(gap, rot_apply(world_pose(world, a).rot, vec_unit(joint->axis))), true};
    if (joint->kind != JOINT_DISTANCE && joint->kind != JOINT_PRISMATIC)
        readings.angle = (OptionalReal){
            world_motion(world, b).angle - world_motion(world, a).angle - joint->rest_angle, true};
    return readings;
}
