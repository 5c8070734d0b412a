// The joint constraints, eight to a group. No body is twice in a group, so its lanes can be solved
// at once, whatever their kinds.
//
// Every joint has three rows, each a coordinate of b relative to a. The first is the gap across the
// joint's axis. The other two are the gap along it and the angle, in an order that puts the locked
// rows first. The spring, the limits and the motor act on the third, but for a wheel's motor.
#pragma once

#include "dynamics/solver/body.h"
#include "world/kernel.h"

enum {
    JOINT_ROWS = 3,
};

// What a lane's rows mean, and which of them hold.
typedef enum JointForm {
    LOCKS_FIRST = 1 << 0,
    LOCKS_SECOND = 1 << 1,
    LOCKS_THIRD = 1 << 2,
    ANGLE_IS_SECOND = 1 << 3,
    AXIS_TURNS_WITH_A = 1 << 4,
    AXIS_FOLLOWS_GAP = 1 << 5,
    LOCKS_ARE_SPRINGS = 1 << 6,
    MOTOR_DRIVES_SECOND = 1 << 7,
    HAS_SPRING = 1 << 8,
    HAS_DRIVE = 1 << 9, // a spring, a limit or a motor: it uses its JointDrives
} JointForm;

typedef struct JointGroup {
    uint32_t body_a[GROUP], body_b[GROUP], form[GROUP];
    float inverse_moment_a[GROUP], inverse_moment_b[GROUP];
    // These follow the bodies. Levers are for the rows across the axis and along it.
    float axis_x[GROUP], axis_y[GROUP];
    float levers_a[2][GROUP], levers_b[2][GROUP];
    // The rows' mobilities as L D L'. `masses` inverts D, and `factors` are L's 21, 31 and 32.
    float masses[JOINT_ROWS][GROUP], factors[JOINT_ROWS][GROUP];
    float impulses[JOINT_ROWS][GROUP]; // all that acts along each row in a substep
    float errors[JOINT_ROWS][GROUP];
    float span[GROUP]; // a length that is large for this joint

    // Only the second pass of a substep needs the rest. The first five are as the tick began.
    float arm_a[2][GROUP], arm_b[2][GROUP], gap[2][GROUP], first_axis[2][GROUP], angle[GROUP];
    float rest_length[GROUP];
    float strain_per_impulse[GROUP]; // see geometric_stiffness.h
    float total_linear[GROUP], total_angular[GROUP];
} JointGroup;

// The springs, limits and motors of a group. What a joint lacks has no strength, or no bound.
typedef struct JointDrives {
    // One step adds this to a spring's impulse:
    // -mass * (speed_gain * speed + error_gain * error) - decay * impulse.
    float speed_gain[GROUP], error_gain[GROUP], decay[GROUP];
    float spring_max[GROUP], motor_speed[GROUP], motor_max[GROUP]; // the maxima are impulses
    float lower[GROUP], upper[GROUP];                              // from where the spring rests
    float spring[GROUP], motor[GROUP], lower_impulse[GROUP], upper_impulse[GROUP];
    // These follow the bodies: the speed of the third row that its own unit impulse brings, and
    // that of the motor's row.
    float mobility[GROUP], coupling[GROUP];
} JointDrives;

typedef struct JointGroups {
    JointGroup *groups;
    JointDrives *drives;
    uint32_t
        *forms; // for each group, the union of its lanes'. Without HAS_DRIVE, `drives` is unset
    uint32_t *lanes; // for each joint, counted through all groups
    size_t count;
    float substep_s;
} JointGroups;

// Takes in the bodies' poses and inertias, and applies the last tick's impulses.
KERNEL_DECLARE(void, joints_prepare, JointGroups joints, const Bodies *bodies);
// Before the bodies move: holds the joints, and corrects their errors.
KERNEL_DECLARE(void, joints_push, JointGroups joints, const Bodies *bodies);
// After they have moved: follows them, and takes the correction's speed out again. It also adjusts
// `unconstrained`, so that the next substep's warm start acts along the new rows.
KERNEL_DECLARE(void, joints_relax, JointGroups joints, const Bodies *bodies, Twist *unconstrained);
