// Tables that describe a struct's fields once, for reading, writing, copying and comparing.
#pragma once

#include "base/optional.h"
#include "codec/args.h"
#include "codec/output.h"

// A bit for each row of a table.
typedef uint64_t FieldSet;

enum {
    FIELD_TABLE_MAX_ROWS = 63, // FIELD_SPAN needs one bit above the last row
};

#define FIELD_BIT(row) ((FieldSet)1 << (row))
#define FIELD_SPAN(first, last) (FIELD_BIT((last) + 1) - FIELD_BIT(first))

typedef struct FieldReader {
    Heap *heap;
    Range range;
    Error *error;
} FieldReader;

// The functions get the field's address. A type that spans several members has offset 0, and so
// gets the whole record.
typedef struct FieldType {
    bool (*read)(const FieldReader *reader, const Value *value, void *field);
    void (*write)(Output *out, const void *field);
    // Where these are NULL, the field is compared and copied as `size` bytes.
    bool (*equal)(const void *a, const void *b);
    void (*copy)(void *to, const void *from);
    size_t size;
    // Only optional fields have these. On the wire, `false` clears one, and stands for an unset
    // one.
    bool (*is_set)(const void *field);
    void (*clear)(void *field);
} FieldType;

typedef struct Field {
    const char *name;
    const FieldType *type;
    size_t offset;
    Range range; // of its numbers
} Field;

typedef struct FieldTable {
    const Field *rows;
    uint32_t count;
} FieldTable;

extern const FieldType field_bool, field_u32, field_real, field_vec, field_direction;
// Optional ones, which are zero when they are not set.
extern const FieldType field_flag, field_u32_or_none, field_real_or_none, field_vec_or_none,
    field_direction_or_none;
// An OptionalReal, for which 0 is a value like any other.
extern const FieldType field_optional_real;
// A number that the server reports and a call may send back: it is checked, and not stored.
extern const FieldType field_ignored_real;

// For building other types.
bool field_read_real(const FieldReader *reader, const Value *value, void *field);
bool field_ignore_real(const FieldReader *reader, const Value *value, void *field);
void field_write_real(Output *out, const void *field);

// Takes the table's keys from `args` into `record`, and returns those that were given.
FieldSet fields_read(const FieldTable *table, Args *args, Heap *heap, void *record);
// Reads a nested map that has no keys but the table's.
bool fields_read_map(const FieldTable *table, const FieldReader *reader, const Value *map,
                     void *record);
// Writes keys and values, without the map's header.
void fields_write_pairs(Output *out, const FieldTable *table, const void *record, FieldSet fields);
void fields_write(Output *out, const FieldTable *table, const void *record, FieldSet fields);
// Writes every field that is set, as a map.
void fields_write_present(Output *out, const FieldTable *table, const void *record);
void fields_copy(const FieldTable *table, void *to, const void *from, FieldSet fields);
// Returns those of `fields` in which the two records differ.
FieldSet fields_compare(const FieldTable *table, const void *a, const void *b, FieldSet fields);
// `fields` without the optional ones that are not set.
FieldSet fields_present(const FieldTable *table, const void *record, FieldSet fields);
// The row with that name, or -1.
int fields_find(const FieldTable *table, Bytes name);

static inline FieldSet fields_all(const FieldTable *table) {
    return FIELD_BIT(table->count) - 1;
}

static inline uint32_t fields_count(FieldSet fields) {
    return (uint32_t)__builtin_popcountll(fields);
}

// The name of the first field in a set that is not empty.
static inline const char *fields_name(const FieldTable *table, FieldSet fields) {
    return table->rows[__builtin_ctzll(fields)].name;
}
