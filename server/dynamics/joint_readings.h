// What can be read of a joint beside its settings: its load and its coordinates.
#pragma once

#include "world/world.h"

struct JointRecord;

// Magnitudes, over the last tick in which the joint was awake.
typedef struct JointLoad {
    double force, torque;
} JointLoad;

typedef struct JointReadings {
    JointLoad load;
    OptionalReal angle, travel; // given for the kinds that have them
} JointReadings;

JointLoad joint_load(const World *world, const struct JointRecord *record);
// The joint must exist.
JointReadings joint_readings(const World *world, uint32_t id);
