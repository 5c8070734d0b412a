#include "codec/joint_codec.h"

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

// `limits`, `spring` and `motor` are each two numbers and a flag, so they are given the Joint.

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

static const FieldType field_limits = {read_limits, write_limits, .copy = copy_limits,
                                       .is_set = has_limits, .clear = clear_limits};

static void write_named_pair(Output *out, const char *first_name, double first,
                             const char *second_name, double second) {
    output_map(out, 2);
    output_string(out, first_name);
    output_real(out, first);
    output_string(out, second_name);
    output_real(out, second);
}

static bool read_spring(const FieldReader *reader, const Value *value, void *record) {
    Joint *joint = record;
    joint->has_spring = true;
    if (value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size > 0) {
        Vec2 pair;
        if (!value_vec(value, reader->range, &pair, reader->error))
            return false;
        joint->spring_hz = pair.x;
        joint->spring_damping = pair.y;
        return true;
    }
    Args args = args_open(value, reader->error);
    args_require(&args, "hz");
    args_real(&args, "hz", reader->range, &joint->spring_hz);
    args_real(&args, "damping", reader->range, &joint->spring_damping);
    return args_close(&args);
}

static void write_spring(Output *out, const void *record) {
    const Joint *joint = record;
    write_named_pair(out, "hz", joint->spring_hz, "damping", joint->spring_damping);
}

static bool has_spring(const void *record) {
    return ((const Joint *)record)->has_spring;
}

static void copy_spring(void *target, const void *source) {
    Joint *to = target;
    const Joint *from = source;
    to->has_spring = from->has_spring;
    to->spring_hz = from->spring_hz;
    to->spring_damping = from->spring_damping;
}

static void clear_spring(void *record) {
    copy_spring(record, &(Joint){0});
}

static const FieldType field_spring = {read_spring, write_spring, .copy = copy_spring,
                                       .is_set = has_spring, .clear = clear_spring};

static bool read_motor(const FieldReader *reader, const Value *value, void *record) {
    Joint *joint = record;
    joint->has_motor = true;
    Args args = args_open(value, reader->error);
    args_require(&args, "max");
    args_real(&args, "speed", RANGE_COORDINATE, &joint->motor_speed);
    args_real(&args, "max", RANGE(0, LIMIT_FORCE), &joint->motor_max);
    return args_close(&args);
}

static void write_motor(Output *out, const void *record) {
    const Joint *joint = record;
    write_named_pair(out, "speed", joint->motor_speed, "max", joint->motor_max);
}

static bool has_motor(const void *record) {
    return ((const Joint *)record)->has_motor;
}

static void copy_motor(void *target, const void *source) {
    Joint *to = target;
    const Joint *from = source;
    to->has_motor = from->has_motor;
    to->motor_speed = from->motor_speed;
    to->motor_max = from->motor_max;
}

static void clear_motor(void *record) {
    copy_motor(record, &(Joint){0});
}

static const FieldType field_motor = {read_motor, write_motor, .copy = copy_motor,
                                      .is_set = has_motor, .clear = clear_motor};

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
};

const FieldTable joint_table = {joint_rows, JOINT_FIELD_COUNT};

FieldSet joint_kind_fields(JointKind kind) {
    FieldSet common =
        FIELD_SPAN(JOINT_FIELD_ID, JOINT_FIELD_COLLIDE) | FIELD_BIT(JOINT_FIELD_SPRING);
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

FieldSet joint_changes(const Joint *before, const Joint *after) {
    FieldSet changes =
        fields_compare(&joint_table, before, after, FIELD_SPAN(JOINT_FIELD_ID, JOINT_FIELD_LENGTH));
    if (before->has_limits != after->has_limits || before->lower != after->lower ||
        before->upper != after->upper)
        changes |= FIELD_BIT(JOINT_FIELD_LIMITS);
    if (before->has_spring != after->has_spring || before->spring_hz != after->spring_hz ||
        before->spring_damping != after->spring_damping)
        changes |= FIELD_BIT(JOINT_FIELD_SPRING);
    if (before->has_motor != after->has_motor || before->motor_speed != after->motor_speed ||
        before->motor_max != after->motor_max)
        changes |= FIELD_BIT(JOINT_FIELD_MOTOR);
    return changes;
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
    return true;
}
