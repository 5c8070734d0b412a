// One joint's whole state as a plain value.
#pragma once

#include "base/optional.h"
#include "geometry/vec.h"

#include <stdint.h>

typedef enum JointKind {
    JOINT_DISTANCE,
    JOINT_REVOLUTE,
    JOINT_PRISMATIC,
    JOINT_WELD,
    JOINT_WHEEL,
} JointKind;

enum {
    JOINT_IMPULSES = 6,
};

typedef struct Joint {
    uint32_t id;
    JointKind kind;
    uint32_t a, b;
    bool collide, has_limits, has_spring, has_motor;
    Vec2 anchor_a, anchor_b; // each in its own sprite's frame
    Vec2 axis;               // as given, in a's frame
    double length;
    double rest_angle; // b's angle minus a's when the joint was made; limits count from here
    double lower, upper;
    double spring_hz, spring_damping; // the damping is a ratio: 1 is critical
    OptionalReal spring_target;       // the length, angle or travel at which the spring rests
    OptionalReal spring_max;          // the spring's greatest force or torque
    double motor_speed, motor_max;
    OptionalReal break_force, break_torque; // a greater load removes the joint
    float impulses[JOINT_IMPULSES];         // for warm starting; the kind says what each row is
    float force, torque; // mean magnitudes over the last tick; rules 1 leaves them 0
} Joint;

static inline bool joint_can_break(const Joint *joint) {
    return joint->break_force.given || joint->break_torque.given;
}
