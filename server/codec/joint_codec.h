// Joints as they go on the wire.
#pragma once

#include "codec/field.h"
#include "dynamics/joint_readings.h"

typedef enum JointField {
    JOINT_FIELD_ID,
    JOINT_FIELD_KIND,
    JOINT_FIELD_A,
    JOINT_FIELD_B,
    JOINT_FIELD_ANCHOR_A,
    JOINT_FIELD_ANCHOR_B,
    JOINT_FIELD_COLLIDE,
    JOINT_FIELD_AXIS,
    JOINT_FIELD_LENGTH,
    JOINT_FIELD_LIMITS,
    JOINT_FIELD_SPRING,
    JOINT_FIELD_MOTOR,
    JOINT_FIELD_BREAK,
    // Results: a call may repeat them, to no effect. A Joint does not hold them.
    JOINT_FIELD_FORCE,
    JOINT_FIELD_TORQUE,
    JOINT_FIELD_ANGLE,
    JOINT_FIELD_TRAVEL,
    JOINT_FIELD_COUNT,
} JointField;

#define JOINT_RESULT_FIELDS FIELD_SPAN(JOINT_FIELD_FORCE, JOINT_FIELD_TRAVEL)

extern const FieldTable joint_table;

// The fields that a kind of joint uses.
FieldSet joint_kind_fields(JointKind kind);

// Writes a whole joint: the fields that its kind uses, if they are set.
void joint_write(Output *out, const Joint *joint);
// The same with its readings, as joint.get gives it.
void joint_write_with_readings(Output *out, const Joint *joint, const JointReadings *readings);

FieldSet joint_changes(const Joint *before, const Joint *after);

// Checks the constraints between a joint's fields, and that its kind uses all that were `given`.
bool joint_check(const Joint *joint, FieldSet given, Error *error);
// Fails with ERROR_STATE if one of its settings needs newer rules.
bool joint_check_rules(const Joint *joint, const Rules *rules, Error *error);
