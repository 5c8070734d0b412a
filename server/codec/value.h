// Reading single msgpack values as the protocol defines them: any encoding of a number, `str` or
// `bin` for text, and an empty array or map for the other.
//
// A reader's error has no path yet, and reads ": must be a number". Whoever knows the field's name
// or index puts it in front, until it reads "sprites[3].pos[0]: must be a number".
#pragma once

#include "base/error.h"
#include "base/ids.h"
#include "base/limits.h"
#include "geometry/vec.h"

#include <msgpack.h>

typedef msgpack_object Value;

// Borrowed, and not terminated.
typedef struct Bytes {
    const char *start;
    size_t size;
} Bytes;

typedef struct List {
    const Value *items;
    uint32_t count;
} List;

// A closed interval.
typedef struct Range {
    double low, high;
} Range;

// Every whole number up to here is exact as a double, so no client loses a digit of it.
#define WHOLE_MAX 9007199254740991.0

#define RANGE(low, high) ((Range){low, high})
#define RANGE_NONE RANGE(0, 0)
#define RANGE_COORDINATE RANGE(-LIMIT_COORDINATE, LIMIT_COORDINATE)
#define RANGE_LENGTH RANGE(0, LIMIT_COORDINATE)
#define RANGE_COEFFICIENT RANGE(0, LIMIT_COEFFICIENT)
#define RANGE_FORCE RANGE(-LIMIT_FORCE, LIMIT_FORCE)
#define RANGE_ID RANGE(1, UINT32_MAX)
#define RANGE_BITS RANGE(0, UINT32_MAX)
#define RANGE_PLAYER RANGE(0, WHOLE_MAX)
#define RANGE_TICK RANGE(0, WHOLE_MAX)

// These three evaluate to false, as error_set does.
#define value_fail(error, ...) error_set(error, ERROR_INVALID, ": " __VA_ARGS__)
#define error_in_field(error, name) (error_add_field(error, name), error_failed())
#define error_in_item(error, index) (error_add_index(error, index), error_failed())

void error_add_field(Error *error, const char *name);
void error_add_index(Error *error, size_t index);

Bytes bytes_of(const char *text);
bool bytes_same(Bytes a, Bytes b);
bool bytes_equal(Bytes bytes, const char *text);
// Gives the length of the character that starts at `offset`, or 0 if it is not UTF-8.
size_t bytes_character(Bytes bytes, size_t offset, uint32_t *character);
bool bytes_are_utf8(Bytes bytes);

// A client's text made fit for a message or a log: short, valid UTF-8, and on one line. An
// invisible character is spelt out, as <U+200B>.
typedef struct Excerpt {
    char text[72];
} Excerpt;
Excerpt bytes_excerpt(Bytes bytes);

bool range_check(Range range, double number, Error *error);

// `false` clears an optional field.
static inline bool value_is_false(const Value *value) {
    return value->type == MSGPACK_OBJECT_BOOLEAN && !value->via.boolean;
}

static inline bool value_is_text(const Value *value) {
    return value->type == MSGPACK_OBJECT_STR || value->type == MSGPACK_OBJECT_BIN;
}

bool value_bool(const Value *value, bool *flag, Error *error);
// -0 is read as 0.
bool value_real(const Value *value, Range range, double *number, Error *error);
// The range must lie within +-WHOLE_MAX.
bool value_whole(const Value *value, Range range, int64_t *number, Error *error);
bool value_u32(const Value *value, Range range, uint32_t *number, Error *error);
bool value_vec(const Value *value, Range range, Vec2 *vec, Error *error);
// An array of exactly `count` numbers.
bool value_reals(const Value *value, Range range, double *numbers, uint32_t count, Error *error);
bool value_bytes(const Value *value, Bytes *bytes, Error *error);
// Valid UTF-8.
bool value_text(const Value *value, Bytes *text, Error *error);
// One of `names`, which ends with NULL.
bool value_choice(const Value *value, const char *const *names, int *index, Error *error);
bool value_list(const Value *value, List *list, Error *error);
// 16 hex digits.
bool value_hash(const Value *value, uint64_t *hash, Error *error);

// Fills an empty array with the ids in order, each once. The caller frees it, after a failure too.
bool value_ids(const Value *value, Heap *heap, U32Array *ids, Error *error);
