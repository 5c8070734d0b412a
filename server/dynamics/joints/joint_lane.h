// One joint in its lane of a group: how its settings, pose and impulses are written there.
#pragma once

#include "dynamics/joints/joint_groups.h"
#include "dynamics/solver/state.h"

// The JointForm flags.
uint32_t joint_form_of(const Joint *joint);

// The most that each body's lever changes as it turns by a radian, and the joint's linear impulse.
typedef struct JointLeverage {
    float reach_a, reach_b, impulse;
} JointLeverage;

// The lane's bodies and form must be set. `drives` is NULL if the group has none.
JointLeverage joint_lane_write(const Solver *solver, const JointRecord *record, JointGroup *group,
                               JointDrives *drives, uint32_t lane);
// A lane that does nothing.
void joint_lane_clear(JointGroup *group, JointDrives *drives, uint32_t lane);
void joint_lane_read(const Solver *solver, const JointGroup *group, const JointDrives *drives,
                     uint32_t lane, JointResult *result);
