// What a joint constrains, as rows. A row is one coordinate of b relative to a: a distance along
// some direction, or an angle. Each kind of joint locks some coordinates, and leaves at most one
// for its spring and limits and one for its motor.
#pragma once

#include "world/joint.h"

enum {
    JOINT_MAX_LOCKS = 3,
};

// The coordinate changes at direction . (vel_b - vel_a) + lever_b * spin_b - lever_a * spin_a, and
// an impulse along the row is shared out by the same factors.
typedef struct Row {
    Vec2 direction;
    double lever_a, lever_b;
    double value;
    double span; // a change in the value that is large for this joint
} Row;

// Where a joint's sprites are at some moment.
typedef struct JointFrame {
    Vec2 arm_a, arm_b; // from each centre of mass to its anchor
    Vec2 gap;          // from a's anchor to b's
    Vec2 axis;
    double angle; // b's relative to a's, less the joint's rest angle
    double span;  // a length that is large for this joint
} JointFrame;

typedef struct JointRows {
    double reach_a, reach_b; // the most that each sprite's lever changes as it turns by a radian

    Row locks[JOINT_MAX_LOCKS]; // each is held at 0
    uint32_t lock_count;
    bool springy_locks; // the spring does the holding

    Row travel;
    bool has_spring, has_lower, has_upper;
    double rest; // where the spring pulls the travel to

    Row drive;
    bool has_motor;
    bool drives_travel; // the two rows are the same
} JointRows;

JointRows joint_rows(const Joint *joint, const JointFrame *frame);
