#include "codec/joint_codec.h"

#include <float.h>

// Indexed by JointKind.
static const char *const kind_names[] = {"distance", "revolute", "prismatic",
                                         "weld",     "wheel",    NULL};

static bool read_kind(const FieldReader *reader, const Value *value, void *field) {
    int index;
    if (!value_choice(value, kind_names, &index, reader->error))
        return false;
    *(JointKind *)field = (JointKind)index;
    return true;
}

static void write_kind(Output *out, const void *field) {
    output_string(out, kind_names[*(const JointKind *)field]);
}

static const FieldType field_kind = {read_kind, write_kind, .size = sizeof(JointKind)};

// `limits`, `spring`, `motor` and `break` each span several members, so they are given the Joint.

static bool read_limits(const FieldReader *reader, const Value *value, void *record) {
    Joint *joint = record;
    Vec2 limits;
    if (!value_vec(value, reader->range, &limits, reader->error))
        return false;
    if (limits.x > limits.y)
        return value_fail(reader->error, "are reversed: %g is above %g", limits.x, limits.y);
    joint->has_limits = true;
    joint->lower = limits.x;
    joint->upper = limits.y;
    return true;
}

static void write_limits(Output *out, const void *record) {
    const Joint *joint = record;
    output_vec(out, (Vec2){joint->lower, joint->upper});
}

static bool has_limits(const void *record) {
    return ((const Joint *)record)->has_limits;
}

static void copy_limits(void *target, const void *source) {
    Joint *to = target;
    const Joint *from = source;
    to->has_limits = from->has_limits;
    to->lower = from->lower;
    to->upper = from->upper;
}

static void clear_limits(void *record) {
    copy_limits(record, &(Joint){0});
}

static bool equal_limits(const void *record_a, const void *record_b) {
    const Joint *a = record_a;
    const Joint *b = record_b;
    return a->has_limits == b->has_limits && a->lower == b->lower && a->upper == b->upper;
}

static const FieldType field_limits = {read_limits, write_limits,         equal_limits,
                                       copy_limits, .is_set = has_limits, .clear = clear_limits};

static bool equal_in(const FieldTable *table, const void *a, const void *b) {
    return !fields_compare(table, a, b, fields_all(table));
}

static bool read_map_with(const FieldTable *table, const char *required, const FieldReader *reader,
                          const Value *value, Joint *joint) {
    Args args = args_open(value, reader->error);
    args_require(&args, required);
    fields_read(table, &args, reader->heap, joint);
    return args_close(&args);
}

static const Field spring_rows[] = {
    {"hz", &field_real, offsetof(Joint, spring_hz), RANGE_COEFFICIENT},
    {"damping", &field_real, offsetof(Joint, spring_damping), RANGE_COEFFICIENT},
    {"target", &field_optional_real, offsetof(Joint, spring_target), RANGE_COORDINATE},
    {"max", &field_optional_real, offsetof(Joint, spring_max), RANGE(0, LIMIT_FORCE)},
};
static const FieldTable spring_table = {spring_rows, COUNT_OF(spring_rows)};

static bool read_spring(const FieldReader *reader, const Value *value, void *record) {
    Joint *joint = record;
    joint->has_spring = true;
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size == 0)
        return read_map_with(&spring_table, "hz", reader, value, joint);
    Vec2 pair;
    if (!value_vec(value, reader->range, &pair, reader->error))
        return false;
    joint->spring_hz = pair.x;
    joint->spring_damping = pair.y;
    return true;
}

static void write_spring(Output *out, const void *record) {
    fields_write_present(out, &spring_table, record);
}

static bool has_spring(const void *record) {
    return ((const Joint *)record)->has_spring;
}

static bool equal_springs(const void *a, const void *b) {
    return has_spring(a) == has_spring(b) && equal_in(&spring_table, a, b);
}

static void copy_spring(void *target, const void *source) {
    ((Joint *)target)->has_spring = has_spring(source);
    fields_copy(&spring_table, target, source, fields_all(&spring_table));
}

static void clear_spring(void *record) {
    copy_spring(record, &(Joint){0});
}

static const FieldType field_spring = {read_spring, write_spring,         equal_springs,
                                       copy_spring, .is_set = has_spring, .clear = clear_spring};

static const Field motor_rows[] = {
    {"speed", &field_real, offsetof(Joint, motor_speed), RANGE_COORDINATE},
    {"max", &field_real, offsetof(Joint, motor_max), RANGE(0, LIMIT_FORCE)},
};
static const FieldTable motor_table = {motor_rows, COUNT_OF(motor_rows)};

static bool read_motor(const FieldReader *reader, const Value *value, void *record) {
    Joint *joint = record;
    joint->has_motor = true;
    return read_map_with(&motor_table, "max", reader, value, joint);
}

static void write_motor(Output *out, const void *record) {
    fields_write_present(out, &motor_table, record);
}

static bool has_motor(const void *record) {
    return ((const Joint *)record)->has_motor;
}

static bool equal_motors(const void *a, const void *b) {
    return has_motor(a) == has_motor(b) && equal_in(&motor_table, a, b);
}

static void copy_motor(void *target, const void *source) {
    ((Joint *)target)->has_motor = has_motor(source);
    fields_copy(&motor_table, target, source, fields_all(&motor_table));
}

static void clear_motor(void *record) {
    copy_motor(record, &(Joint){0});
}

static const FieldType field_motor = {read_motor, write_motor,         equal_motors,
                                      copy_motor, .is_set = has_motor, .clear = clear_motor};

static const Field break_rows[] = {
    {"force", &field_optional_real, offsetof(Joint, break_force), RANGE(0, LIMIT_FORCE)},
    {"torque", &field_optional_real, offsetof(Joint, break_torque), RANGE(0, LIMIT_FORCE)},
};
static const FieldTable break_table = {break_rows, COUNT_OF(break_rows)};

static bool has_break(const void *record) {
    return joint_can_break(record);
}

static bool read_break(const FieldReader *reader, const Value *value, void *record) {
    return fields_read_map(&break_table, reader, value, record) &&
           (has_break(record) || value_fail(reader->error, "needs a force or a torque"));
}

static void write_break(Output *out, const void *record) {
    fields_write_present(out, &break_table, record);
}

static bool equal_breaks(const void *a, const void *b) {
    return equal_in(&break_table, a, b);
}

static void copy_break(void *target, const void *source) {
    fields_copy(&break_table, target, source, fields_all(&break_table));
}

static void clear_break(void *record) {
    copy_break(record, &(Joint){0});
}

static const FieldType field_break = {read_break, write_break,         equal_breaks,
                                      copy_break, .is_set = has_break, .clear = clear_break};

#define RANGE_FINITE RANGE(-DBL_MAX, DBL_MAX)

static const Field joint_rows[JOINT_FIELD_COUNT] = {
    {"id", &field_u32, offsetof(Joint, id), RANGE_ID},
    {"kind", &field_kind, offsetof(Joint, kind), RANGE_NONE},
    {"a", &field_u32, offsetof(Joint, a), RANGE_ID},
    {"b", &field_u32, offsetof(Joint, b), RANGE_ID},
    {"anchor_a", &field_vec, offsetof(Joint, anchor_a), RANGE_COORDINATE},
    {"anchor_b", &field_vec, offsetof(Joint, anchor_b), RANGE_COORDINATE},
    {"collide", &field_bool, offsetof(Joint, collide), RANGE_NONE},
    {"axis", &field_direction, offsetof(Joint, axis), RANGE_NONE},
    {"length", &field_real, offsetof(Joint, length), RANGE_LENGTH},
    {"limits", &field_limits, 0, RANGE_COORDINATE},
    {"spring", &field_spring, 0, RANGE_COEFFICIENT},
    {"motor", &field_motor, 0, RANGE_NONE},
    {"break", &field_break, 0, RANGE_NONE},
    {"force", &field_ignored_real, 0, RANGE_FINITE},
    {"torque", &field_ignored_real, 0, RANGE_FINITE},
    {"angle", &field_ignored_real, 0, RANGE_FINITE},
    {"travel", &field_ignored_real, 0, RANGE_FINITE},
};

const FieldTable joint_table = {joint_rows, JOINT_FIELD_COUNT};

FieldSet joint_kind_fields(JointKind kind) {
    FieldSet common = FIELD_SPAN(JOINT_FIELD_ID, JOINT_FIELD_COLLIDE) |
                      FIELD_BIT(JOINT_FIELD_SPRING) | FIELD_BIT(JOINT_FIELD_BREAK);
    FieldSet driven = FIELD_BIT(JOINT_FIELD_LIMITS) | FIELD_BIT(JOINT_FIELD_MOTOR);
    switch (kind) {
    case JOINT_DISTANCE:
        return common | driven | FIELD_BIT(JOINT_FIELD_LENGTH);
    case JOINT_REVOLUTE:
        return common | driven;
    case JOINT_WELD:
        return common;
    default:
        return common | driven | FIELD_BIT(JOINT_FIELD_AXIS);
    }
}

void joint_write(Output *out, const Joint *joint) {
    fields_write(out, &joint_table, joint,
                 fields_present(&joint_table, joint, joint_kind_fields(joint->kind)));
}

static const Field reading_rows[] = {
    {"force", &field_real, offsetof(JointReadings, load.force), RANGE_NONE},
    {"torque", &field_real, offsetof(JointReadings, load.torque), RANGE_NONE},
    {"angle", &field_optional_real, offsetof(JointReadings, angle), RANGE_NONE},
    {"travel", &field_optional_real, offsetof(JointReadings, travel), RANGE_NONE},
};
static const FieldTable reading_table = {reading_rows, COUNT_OF(reading_rows)};

void joint_write_with_readings(Output *out, const Joint *joint, const JointReadings *readings) {
    FieldSet settings = fields_present(&joint_table, joint, joint_kind_fields(joint->kind));
    FieldSet given = fields_present(&reading_table, readings, fields_all(&reading_table));
    output_map(out, fields_count(settings) + fields_count(given));
    fields_write_pairs(out, &joint_table, joint, settings);
    fields_write_pairs(out, &reading_table, readings, given);
}

FieldSet joint_changes(const Joint *before, const Joint *after) {
    return fields_compare(&joint_table, before, after,
                          fields_all(&joint_table) & ~JOINT_RESULT_FIELDS);
}

bool joint_check(const Joint *joint, FieldSet given, Error *error) {
    FieldSet unused = fields_present(&joint_table, joint, given & ~joint_kind_fields(joint->kind));
    if (unused)
        return error_set(error, ERROR_INVALID, "%s: a %s joint has none",
                         fields_name(&joint_table, unused), kind_names[joint->kind]);
    if (joint->a == joint->b)
        return error_set(error, ERROR_INVALID, "b: cannot join sprite %u to itself", joint->b);
    if (joint->kind == JOINT_DISTANCE && joint->lower < 0)
        return error_set(error, ERROR_INVALID, "limits: a distance cannot be negative");
    if (joint->kind == JOINT_DISTANCE && joint->spring_target.value < 0)
        return error_set(error, ERROR_INVALID, "spring.target: a distance cannot be negative");
    return true;
}

bool joint_check_rules(const Joint *joint, const Rules *rules, Error *error) {
    return (!joint->spring_target.given || rules_require(rules, 2, "spring.target", error)) &&
           (!joint->spring_max.given || rules_require(rules, 2, "spring.max", error)) &&
           (!joint_can_break(joint) || rules_require(rules, 2, "break", error));
}
