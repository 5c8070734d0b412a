#include "codec/trait_fields.h"

#include "world/sprite.h"

// `walker`

static bool is_chosen(const void *field) {
    return *(const double *)field != WALKER_UNSET;
}

static const FieldType field_setting = {field_read_real, field_write_real, .size = sizeof(double),
                                        .is_set = is_chosen};

static const Field walker_rows[] = {
    {"up", &field_direction_or_none, offsetof(Walker, up), RANGE_NONE},
    {"max_slope", &field_setting, offsetof(Walker, max_slope), RANGE(0, PI / 2)},
    {"step", &field_setting, offsetof(Walker, step), RANGE_LENGTH},
    {"snap", &field_setting, offsetof(Walker, snap), RANGE_LENGTH},
    {"gravity", &field_flag, offsetof(Walker, gravity), RANGE_NONE},
    {"max_rise", &field_optional_real, offsetof(Walker, max_rise), RANGE_LENGTH},
    {"max_fall", &field_optional_real, offsetof(Walker, max_fall), RANGE_LENGTH},
};
static const FieldTable walker_table = {walker_rows, COUNT_OF(walker_rows)};

static bool read_walker(const FieldReader *reader, const Value *value, void *field) {
    Traits *traits = field;
    traits->walks = true;
    traits->walker =
        (Walker){.max_slope = WALKER_UNSET, .step = WALKER_UNSET, .snap = WALKER_UNSET};
    return value->type == MSGPACK_OBJECT_BOOLEAN ||
           fields_read_map(&walker_table, reader, value, &traits->walker);
}

static void write_walker(Output *out, const void *field) {
    fields_write_present(out, &walker_table, &((const Traits *)field)->walker);
}

static bool walks(const void *field) {
    return ((const Traits *)field)->walks;
}

static bool equal_walkers(const void *field_a, const void *field_b) {
    const Traits *a = field_a;
    const Traits *b = field_b;
    if (!a->walks || !b->walks)
        return a->walks == b->walks;
    return !fields_compare(&walker_table, &a->walker, &b->walker, fields_all(&walker_table));
}

static void copy_walker(void *target, const void *source) {
    Traits *traits = target;
    traits->walks = walks(source);
    traits->walker = ((const Traits *)source)->walker;
}

static void clear_walker(void *field) {
    copy_walker(field, &(Traits){0});
}

const FieldType field_walker = {read_walker, write_walker,    equal_walkers,
                                copy_walker, .is_set = walks, .clear = clear_walker};

// `damping`: one rate, or [along, across].

static bool read_damping(const FieldReader *reader, const Value *value, void *field) {
    Traits *traits = field;
    traits->directional_damping = value->type == MSGPACK_OBJECT_ARRAY;
    if (!traits->directional_damping)
        return field_read_real(reader, value, &traits->damping);
    Vec2 rates;
    if (!value_vec(value, reader->range, &rates, reader->error))
        return false;
    traits->damping = rates.x;
    traits->damping_across = rates.y;
    return true;
}

static void write_damping(Output *out, const void *field) {
    const Traits *traits = field;
    if (traits->directional_damping)
        output_vec(out, (Vec2){traits->damping, traits->damping_across});
    else
        output_real(out, traits->damping);
}

static bool equal_damping(const void *field_a, const void *field_b) {
    const Traits *a = field_a;
    const Traits *b = field_b;
    return a->directional_damping == b->directional_damping && a->damping == b->damping &&
           a->damping_across == b->damping_across;
}

static void copy_damping(void *target, const void *source) {
    Traits *to = target;
    const Traits *from = source;
    to->directional_damping = from->directional_damping;
    to->damping = from->damping;
    to->damping_across = from->damping_across;
}

const FieldType field_damping = {read_damping, write_damping, equal_damping, .copy = copy_damping};

// `field`

static const Field force_field_rows[] = {
    {"accel", &field_vec_or_none, offsetof(ForceField, accel), RANGE_COORDINATE},
    {"pull", &field_real_or_none, offsetof(ForceField, pull), RANGE_COORDINATE},
    {"drag", &field_real_or_none, offsetof(ForceField, drag), RANGE_COEFFICIENT},
    {"flow", &field_vec_or_none, offsetof(ForceField, flow), RANGE_COORDINATE},
    {"buoyancy", &field_real_or_none, offsetof(ForceField, buoyancy), RANGE(0, LIMIT_DENSITY_MAX)},
};
static const FieldTable force_field_table = {force_field_rows, COUNT_OF(force_field_rows)};

static bool read_force_field(const FieldReader *reader, const Value *value, void *field) {
    Traits *traits = field;
    traits->has_field = true;
    return fields_read_map(&force_field_table, reader, value, &traits->field);
}

static void write_force_field(Output *out, const void *field) {
    fields_write_present(out, &force_field_table, &((const Traits *)field)->field);
}

static bool has_force_field(const void *field) {
    return ((const Traits *)field)->has_field;
}

static bool equal_force_fields(const void *field_a, const void *field_b) {
    const Traits *a = field_a;
    const Traits *b = field_b;
    return a->has_field == b->has_field && !fields_compare(&force_field_table, &a->field, &b->field,
                                                           fields_all(&force_field_table));
}

static void copy_force_field(void *target, const void *source) {
    Traits *traits = target;
    traits->has_field = has_force_field(source);
    traits->field = ((const Traits *)source)->field;
}

static void clear_force_field(void *field) {
    copy_force_field(field, &(Traits){0});
}

const FieldType field_force_field = {read_force_field,          write_force_field,
                                     equal_force_fields,        copy_force_field,
                                     .is_set = has_force_field, .clear = clear_force_field};
