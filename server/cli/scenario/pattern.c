// Matching walks the pattern and the value together. A map matches any map that has its fields, a
// list matches item by item, and a map with "$" keys is a set of conditions. Much of the code keeps
// a misspelt field from passing unnoticed, since a test that cannot fail is worse than none.
#include "cli/scenario/pattern.h"

#include "cli/lookup.h"
#include "codec/args.h"

#include <float.h>

static const Range RANGE_FINITE = {-DBL_MAX, DBL_MAX};

static bool number_of(const Value *value, double *number) {
    return value_real(value, RANGE_FINITE, number, &(Error){0});
}

bool pattern_is_conditions(const Value *pattern) {
    if (pattern->type != MSGPACK_OBJECT_MAP)
        return false;
    for (uint32_t i = 0; i < pattern->via.map.size; i++) {
        Bytes key = text_or_empty(&pattern->via.map.ptr[i].key);
        if (key.size > 0 && key.start[0] == '$')
            return true;
    }
    return false;
}

static void check_inner(Args *args, const char *key) {
    const Value *inner = args_take(args, key);
    if (inner && !args->failed)
        args_check(args, key, pattern_check(inner, args->error));
}

static bool check_conditions(const Value *pattern, Error *error) {
    Args args = args_open(pattern, error);
    if (args_text(&args, PATTERN_SAVED, &(Bytes){0}))
        return args_close(&args);
    for (uint32_t i = 0; i < args.count; i++)
        if (args.pairs[i].val.type == MSGPACK_OBJECT_NIL)
            return value_fail(error, "a condition cannot be null");
    args_real(&args, "$min", RANGE_FINITE, &(double){0});
    args_real(&args, "$max", RANGE_FINITE, &(double){0});
    if (args_real(&args, "$within", RANGE(0, DBL_MAX), &(double){0}))
        args_require(&args, "$near");
    if (args_has(&args, "$near"))
        args_require(&args, "$within");
    check_inner(&args, "$near");
    check_inner(&args, "$not");
    check_inner(&args, "$count");
    check_inner(&args, "$contains");
    return args_close(&args);
}

bool pattern_check(const Value *pattern, Error *error) {
    if (pattern_is_conditions(pattern))
        return check_conditions(pattern, error);
    if (pattern->type == MSGPACK_OBJECT_ARRAY)
        for (uint32_t i = 0; i < pattern->via.array.size; i++)
            if (!pattern_check(&pattern->via.array.ptr[i], error))
                return error_in_item(error, i);
    if (pattern->type != MSGPACK_OBJECT_MAP)
        return true;
    for (uint32_t i = 0; i < pattern->via.map.size; i++) {
        const msgpack_object_kv *field = &pattern->via.map.ptr[i];
        if (!pattern_check(&field->val, error))
            return error_in_field(error, bytes_excerpt(text_or_empty(&field->key)).text);
    }
    return pattern->via.map.size > 0 || value_fail(error, "{} expects nothing");
}

static bool differ(const Value *pattern, const Value *actual, Mismatch *mismatch) {
    *mismatch = (Mismatch){.expected = pattern, .actual = actual};
    return error_set(&mismatch->place, ERROR_INVALID, ":");
}

static bool match_number(const Value *pattern, const Value *actual, double tolerance,
                         Mismatch *mismatch) {
    double wanted;
    double got;
    bool is_measured =
        actual->type == MSGPACK_OBJECT_FLOAT32 || actual->type == MSGPACK_OBJECT_FLOAT64;
    double allowed = is_measured ? tolerance : 0;
    if (number_of(pattern, &wanted) && number_of(actual, &got) && fabs(got - wanted) <= allowed)
        return true;
    differ(pattern, actual, mismatch);
    mismatch->tolerance = allowed;
    return false;
}

static bool match_items(const Value *pattern, const Value *actual, double tolerance,
                        Mismatch *mismatch) {
    const msgpack_object_array *wanted = &pattern->via.array;
    if (actual->type != MSGPACK_OBJECT_ARRAY || actual->via.array.size != wanted->size)
        return differ(pattern, actual, mismatch);
    for (uint32_t i = 0; i < wanted->size; i++) {
        if (pattern_match(&wanted->ptr[i], &actual->via.array.ptr[i], tolerance, mismatch))
            continue;
        if (!number_of(&wanted->ptr[i], &(double){0}))
            return error_in_item(&mismatch->place, i);
        // Report the whole vector, which is clearer than one component.
        mismatch->expected = pattern;
        mismatch->actual = actual;
        return false;
    }
    return true;
}

static bool match_fields(const Value *pattern, const Value *actual, double tolerance,
                         Mismatch *mismatch) {
    if (actual->type != MSGPACK_OBJECT_MAP)
        return differ(pattern, actual, mismatch);
    for (uint32_t i = 0; i < pattern->via.map.size; i++) {
        const msgpack_object_kv *field = &pattern->via.map.ptr[i];
        Bytes key = text_or_empty(&field->key);
        const Value *got = lookup_key(actual, key);
        if (got && pattern_match(&field->val, got, tolerance, mismatch))
            continue;
        if (!got) {
            differ(&field->val, actual, mismatch);
            mismatch->is_missing = true;
        }
        return error_in_field(&mismatch->place, bytes_excerpt(key).text);
    }
    return true;
}

static bool contains(const Value *part, const Value *whole, double tolerance) {
    if (value_is_text(part) && value_is_text(whole))
        return memmem(whole->via.str.ptr, whole->via.str.size, part->via.str.ptr,
                      part->via.str.size) != NULL;
    for (uint32_t i = 0; whole->type == MSGPACK_OBJECT_ARRAY && i < whole->via.array.size; i++)
        if (pattern_match(part, &whole->via.array.ptr[i], tolerance, &(Mismatch){0}))
            return true;
    return false;
}

// Whether each item fails for want of a field, which is then likely to be misspelt.
static bool all_lack_a_field(const Value *part, const Value *list, Mismatch *mismatch) {
    size_t count = list->type == MSGPACK_OBJECT_ARRAY ? list->via.array.size : 0;
    for (size_t i = 0; i < count; i++)
        if (pattern_match(part, &list->via.array.ptr[i], INFINITY, mismatch) ||
            !mismatch->is_missing)
            return false;
    return count > 0;
}

static bool has_count(const Value *pattern, const Value *list) {
    if (list->type != MSGPACK_OBJECT_ARRAY)
        return false;
    Value count = {.type = MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = list->via.array.size};
    return pattern_match(pattern, &count, 0, &(Mismatch){0});
}

static bool is_in_order(const Value *low, const Value *high) {
    double a;
    double b;
    return number_of(low, &a) && number_of(high, &b) && a <= b;
}

static bool match_conditions(const Value *pattern, const Value *actual, double tolerance,
                             Mismatch *mismatch) {
    Args args = args_open(pattern, &mismatch->place);
    args_real(&args, "$within", RANGE_FINITE, &tolerance);
    const Value *near = args_take(&args, "$near");
    const Value *other = args_take(&args, "$not");
    const Value *min = args_take(&args, "$min");
    const Value *max = args_take(&args, "$max");
    const Value *count = args_take(&args, "$count");
    const Value *part = args_take(&args, "$contains");
    if (near && !pattern_match(near, actual, tolerance, mismatch))
        return false;
    if (other && pattern_match(other, actual, tolerance, mismatch))
        return differ(pattern, actual, mismatch);
    // Otherwise a misspelt field would satisfy $not.
    if (other && mismatch->is_missing)
        return false;
    if (part && all_lack_a_field(part, actual, mismatch))
        return false;
    bool holds = (!min || is_in_order(min, actual)) && (!max || is_in_order(actual, max)) &&
                 (!count || has_count(count, actual)) &&
                 (!part || contains(part, actual, tolerance));
    return holds || differ(pattern, actual, mismatch);
}

bool pattern_match(const Value *pattern, const Value *actual, double tolerance,
                   Mismatch *mismatch) {
    if (pattern_is_conditions(pattern))
        return match_conditions(pattern, actual, tolerance, mismatch);
    if (pattern->type == MSGPACK_OBJECT_MAP)
        return match_fields(pattern, actual, tolerance, mismatch);
    if (pattern->type == MSGPACK_OBJECT_ARRAY)
        return match_items(pattern, actual, tolerance, mismatch);
    if (number_of(pattern, &(double){0}))
        return match_number(pattern, actual, tolerance, mismatch);
    bool same = value_is_text(pattern) ? value_is_text(actual) && bytes_same(text_or_empty(pattern),
                                                                             text_or_empty(actual))
                                       : msgpack_object_equal(*pattern, *actual);
    return same || differ(pattern, actual, mismatch);
}
