#include "codec/field.h"

#include <assert.h>

// Runs the body with `row` at each member of the set.
#define FOR_EACH_ROW(row, fields)                                                                  \
    for (FieldSet left = (fields), row; left && ((row) = (FieldSet)__builtin_ctzll(left), true);   \
         left &= left - 1)

static bool read_bool(const FieldReader *reader, const Value *value, void *field) {
    return value_bool(value, field, reader->error);
}

static void write_bool(Output *out, const void *field) {
    output_bool(out, *(const bool *)field);
}

static bool read_u32(const FieldReader *reader, const Value *value, void *field) {
    return value_u32(value, reader->range, field, reader->error);
}

static void write_u32(Output *out, const void *field) {
    output_uint(out, *(const uint32_t *)field);
}

bool field_read_real(const FieldReader *reader, const Value *value, void *field) {
    return value_real(value, reader->range, field, reader->error);
}

bool field_ignore_real(const FieldReader *reader, const Value *value, void *field) {
    (void)field;
    return field_read_real(reader, value, &(double){0});
}

void field_write_real(Output *out, const void *field) {
    output_real(out, *(const double *)field);
}

static bool equal_reals(const void *a, const void *b) {
    return *(const double *)a == *(const double *)b;
}

static bool read_vec(const FieldReader *reader, const Value *value, void *field) {
    return value_vec(value, reader->range, field, reader->error);
}

static void write_vec(Output *out, const void *field) {
    output_vec(out, *(const Vec2 *)field);
}

static bool equal_vecs(const void *a, const void *b) {
    return vec_equal(*(const Vec2 *)a, *(const Vec2 *)b);
}

static bool read_direction(const FieldReader *reader, const Value *value, void *field) {
    // The square of a much shorter vector would underflow to zero.
    const double least_length = 1e-100;
    if (!value_vec(value, RANGE_COORDINATE, field, reader->error))
        return false;
    return vec_length(*(const Vec2 *)field) >= least_length ||
           value_fail(reader->error, "is a direction, and must not be zero");
}

static bool is_true(const void *field) {
    return *(const bool *)field;
}

static bool has_u32(const void *field) {
    return *(const uint32_t *)field != 0;
}

static void clear_u32(void *field) {
    *(uint32_t *)field = 0;
}

static bool has_real(const void *field) {
    return *(const double *)field != 0;
}

static void clear_real(void *field) {
    *(double *)field = 0;
}

static bool read_optional(const FieldReader *reader, const Value *value, void *field) {
    OptionalReal *optional = field;
    optional->given = true;
    return field_read_real(reader, value, &optional->value);
}

static void write_optional(Output *out, const void *field) {
    output_real(out, ((const OptionalReal *)field)->value);
}

static bool equal_optionals(const void *field_a, const void *field_b) {
    const OptionalReal *a = field_a;
    const OptionalReal *b = field_b;
    return a->given == b->given && a->value == b->value;
}

static bool has_optional(const void *field) {
    return ((const OptionalReal *)field)->given;
}

static void clear_optional(void *field) {
    *(OptionalReal *)field = (OptionalReal){0};
}

static bool has_vec(const void *field) {
    return !vec_is_zero(*(const Vec2 *)field);
}

static void clear_vec(void *field) {
    *(Vec2 *)field = (Vec2){0, 0};
}

const FieldType field_flag = {read_bool, write_bool, .size = sizeof(bool), .is_set = is_true};
const FieldType field_u32_or_none = {read_u32, write_u32, .size = sizeof(uint32_t),
                                     .is_set = has_u32, .clear = clear_u32};
const FieldType field_direction_or_none = {read_direction,    write_vec,
                                           equal_vecs,        .size = sizeof(Vec2),
                                           .is_set = has_vec, .clear = clear_vec};
const FieldType field_vec_or_none = {
    read_vec, write_vec, equal_vecs, .size = sizeof(Vec2), .is_set = has_vec, .clear = clear_vec};
const FieldType field_real_or_none = {field_read_real,    field_write_real,
                                      equal_reals,        .size = sizeof(double),
                                      .is_set = has_real, .clear = clear_real};
const FieldType field_optional_real = {read_optional,          write_optional,
                                       equal_optionals,        .size = sizeof(OptionalReal),
                                       .is_set = has_optional, .clear = clear_optional};
const FieldType field_ignored_real = {.read = field_ignore_real};
const FieldType field_bool = {read_bool, write_bool, .size = sizeof(bool)};
const FieldType field_u32 = {read_u32, write_u32, .size = sizeof(uint32_t)};
const FieldType field_real = {field_read_real, field_write_real, equal_reals,
                              .size = sizeof(double)};
const FieldType field_vec = {read_vec, write_vec, equal_vecs, .size = sizeof(Vec2)};
const FieldType field_direction = {read_direction, write_vec, equal_vecs, .size = sizeof(Vec2)};

static const void *field_in(const Field *field, const void *record) {
    return (const char *)record + field->offset;
}

static bool is_set(const Field *field, const void *record) {
    return !field->type->is_set || field->type->is_set(field_in(field, record));
}

FieldSet fields_read(const FieldTable *table, Args *args, Heap *heap, void *record) {
    assert(table->count <= FIELD_TABLE_MAX_ROWS);
    FieldSet given = 0;
    for (uint32_t row = 0; row < table->count && args_any_left(args); row++) {
        const Field *field = &table->rows[row];
        const Value *value = args_take(args, field->name);
        if (!value)
            continue;
        given |= FIELD_BIT(row);
        void *target = (char *)record + field->offset;
        FieldReader reader = {heap, field->range, args->error};
        if (field->type->clear && value_is_false(value))
            field->type->clear(target);
        else
            args_check(args, field->name, field->type->read(&reader, value, target));
    }
    return given;
}

bool fields_read_map(const FieldTable *table, const FieldReader *reader, const Value *map,
                     void *record) {
    Args args = args_open(map, reader->error);
    fields_read(table, &args, reader->heap, record);
    return args_close(&args);
}

void fields_write_pairs(Output *out, const FieldTable *table, const void *record, FieldSet fields) {
    assert(!(fields & ~fields_all(table)));
    FOR_EACH_ROW(row, fields) {
        const Field *field = &table->rows[row];
        output_string(out, field->name);
        if (is_set(field, record))
            field->type->write(out, field_in(field, record));
        else
            output_bool(out, false);
    }
}

void fields_write(Output *out, const FieldTable *table, const void *record, FieldSet fields) {
    output_map(out, fields_count(fields));
    fields_write_pairs(out, table, record, fields);
}

void fields_write_present(Output *out, const FieldTable *table, const void *record) {
    fields_write(out, table, record, fields_present(table, record, fields_all(table)));
}

void fields_copy(const FieldTable *table, void *to, const void *from, FieldSet fields) {
    FOR_EACH_ROW(row, fields) {
        const Field *field = &table->rows[row];
        void *target = (char *)to + field->offset;
        if (field->type->copy)
            field->type->copy(target, field_in(field, from));
        else
            memcpy(target, field_in(field, from), field->type->size);
    }
}

static bool field_equal(const Field *field, const void *a, const void *b) {
    if (field->type->equal)
        return field->type->equal(field_in(field, a), field_in(field, b));
    return memcmp(field_in(field, a), field_in(field, b), field->type->size) == 0;
}

FieldSet fields_compare(const FieldTable *table, const void *a, const void *b, FieldSet fields) {
    FieldSet differing = 0;
    FOR_EACH_ROW(row, fields) {
        if (!field_equal(&table->rows[row], a, b))
            differing |= FIELD_BIT(row);
    }
    return differing;
}

FieldSet fields_present(const FieldTable *table, const void *record, FieldSet fields) {
    FieldSet present = 0;
    FOR_EACH_ROW(row, fields) {
        if (is_set(&table->rows[row], record))
            present |= FIELD_BIT(row);
    }
    return present;
}

int fields_find(const FieldTable *table, Bytes name) {
    for (uint32_t row = 0; row < table->count; row++)
        if (bytes_equal(name, table->rows[row].name))
            return (int)row;
    return -1;
}
