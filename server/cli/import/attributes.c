#include "cli/import/attributes.h"

#include "cli/import/value_pool.h"
#include "cli/lookup.h"

#include <stdlib.h>

// Gives any other value as it is, for its reader to refuse.
static Value number_of(const Value *value) {
    char digits[64];
    Bytes text = text_or_empty(value);
    if (text.size == 0 || text.size >= sizeof digits)
        return *value;
    memcpy(digits, text.start, text.size);
    digits[text.size] = '\0';
    char *end;
    double number = strtod(digits, &end);
    return end == digits + text.size ? value_of_real(number) : *value;
}

static bool fail_as_no_number(const Value *value, Error *error) {
    return value_fail(error, "must be a number, not \"%s\"",
                      bytes_excerpt(text_or_empty(value)).text);
}

bool spelled_real(const Value *value, Range range, double *number, Error *error) {
    Value spelled = number_of(value);
    return value_is_text(&spelled) ? fail_as_no_number(value, error)
                                   : value_real(&spelled, range, number, error);
}

bool spelled_whole(const Value *value, Range range, int64_t *number, Error *error) {
    Value spelled = number_of(value);
    return value_is_text(&spelled) ? fail_as_no_number(value, error)
                                   : value_whole(&spelled, range, number, error);
}

bool spelled_flag(const Value *value, bool *flag, Error *error) {
    Bytes text = text_or_empty(value);
    *flag = bytes_equal(text, "true") || bytes_equal(text, "1");
    return *flag || bytes_equal(text, "false") || bytes_equal(text, "0") ||
           value_bool(value, flag, error);
}

Attributes attributes_open(const Value *map, Error *error) {
    Attributes attributes = {map, error, map && map->type != MSGPACK_OBJECT_MAP};
    if (attributes.failed)
        error_write(error, ERROR_INVALID, "expected a JSON object");
    return attributes;
}

const Value *attribute_value(const Attributes *attributes, const char *key) {
    const Value *value = attributes->failed ? NULL : lookup_field(attributes->map, key);
    return value && value->type != MSGPACK_OBJECT_NIL ? value : NULL;
}

static bool check(Attributes *attributes, const char *key, bool succeeded) {
    if (!succeeded)
        error_add_field(attributes->error, key);
    attributes->failed |= !succeeded;
    return succeeded;
}

void attribute_require(Attributes *attributes, const char *key) {
    if (!attributes->failed && !attribute_value(attributes, key))
        check(attributes, key, value_fail(attributes->error, "is missing"));
}

double attribute_real(Attributes *attributes, const char *key, double fallback) {
    const Value *value = attribute_value(attributes, key);
    double number;
    return value && check(attributes, key,
                          spelled_real(value, RANGE_COORDINATE, &number, attributes->error))
               ? number
               : fallback;
}

Vec2 attribute_xy(Attributes *attributes, const char *x_key, const char *y_key, Vec2 fallback) {
    double x = attribute_real(attributes, x_key, fallback.x);
    return (Vec2){x, attribute_real(attributes, y_key, fallback.y)};
}

Vec2 attribute_vec(Attributes *attributes, const char *key, Vec2 fallback) {
    const Value *value = attribute_value(attributes, key);
    Vec2 vec;
    return value && check(attributes, key,
                          value_vec(value, RANGE_COORDINATE, &vec, attributes->error))
               ? vec
               : fallback;
}

int64_t attribute_whole(Attributes *attributes, const char *key, Range range, int64_t fallback) {
    const Value *value = attribute_value(attributes, key);
    int64_t number;
    return value && check(attributes, key, spelled_whole(value, range, &number, attributes->error))
               ? number
               : fallback;
}

bool attribute_flag(Attributes *attributes, const char *key) {
    const Value *value = attribute_value(attributes, key);
    bool flag;
    return value && check(attributes, key, spelled_flag(value, &flag, attributes->error)) && flag;
}

Bytes attribute_text(Attributes *attributes, const char *key) {
    const Value *value = attribute_value(attributes, key);
    Bytes text;
    return value && check(attributes, key, value_bytes(value, &text, attributes->error))
               ? text
               : bytes_of("");
}

List attribute_list(Attributes *attributes, const char *key) {
    const Value *value = attribute_value(attributes, key);
    List list;
    return value && check(attributes, key, value_list(value, &list, attributes->error)) ? list
                                                                                        : (List){0};
}
