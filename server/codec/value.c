#include "codec/value.h"

#include "codec/invisible.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *path_separator(const Error *error) {
    return error->message[0] == ':' || error->message[0] == '[' ? "" : ".";
}

void error_add_field(Error *error, const char *name) {
    if (!error_is_out_of_memory(error))
        error_prepend(error, "%s%s", name, path_separator(error));
}

void error_add_index(Error *error, size_t index) {
    if (!error_is_out_of_memory(error))
        error_prepend(error, "[%zu]%s", index, path_separator(error));
}

Bytes bytes_of(const char *text) {
    return (Bytes){text, strlen(text)};
}

bool bytes_same(Bytes a, Bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.start, b.start, a.size) == 0);
}

bool bytes_equal(Bytes bytes, const char *text) {
    for (size_t i = 0; i < bytes.size; i++)
        if (text[i] != bytes.start[i] || text[i] == '\0')
            return false;
    return text[bytes.size] == '\0';
}

size_t bytes_character(Bytes bytes, size_t offset, uint32_t *character) {
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *at = (const uint8_t *)bytes.start + offset;
    *character = at[0];
    if (at[0] < 0x80)
        return 1;
    size_t size = (size_t)2 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
    if (at[0] < 0xc0 || at[0] >= 0xf8 || size > bytes.size - offset)
        return 0;
    uint32_t code = at[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    *character = code;
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least_code[size] || code > 0x10ffff || surrogate ? 0 : size;
}

bool bytes_are_utf8(Bytes bytes) {
    for (size_t offset = 0; offset < bytes.size;) {
        size_t size = bytes_character(bytes, offset, &(uint32_t){0});
        if (size == 0)
            return false;
        offset += size;
    }
    return true;
}

Excerpt bytes_excerpt(Bytes bytes) {
    enum {
        KEPT_BYTES = 64
    };
    Excerpt excerpt = {{0}};
    size_t offset = 0;
    size_t used = 0;
    while (offset < bytes.size && used < KEPT_BYTES) {
        uint32_t code;
        size_t size = bytes_character(bytes, offset, &code);
        if (size == 0 || code < ' ' || code == 0x7f) {
            excerpt.text[used++] = '?';
        } else if (size > 1 && invisible_character_name(code)) {
            if (used + sizeof "<U+0000>" > KEPT_BYTES)
                break;
            used += (size_t)snprintf(excerpt.text + used, sizeof "<U+0000>", "<U+%04X>",
                                     (uint16_t)code);
        } else {
            memcpy(excerpt.text + used, bytes.start + offset, size);
            used += size;
        }
        offset += size > 0 ? size : 1;
    }
    if (offset < bytes.size)
        memcpy(excerpt.text + used, "...", sizeof "...");
    return excerpt;
}

bool range_check(Range range, double number, Error *error) {
    if (number >= range.low && number <= range.high)
        return true;
    if (!isfinite(number))
        return value_fail(error, "must be finite, not %s", isnan(number) ? "NaN" : "infinity");
    // Sixteen digits read better, but can round a number that is just outside to the bound itself.
    char text[32];
    snprintf(text, sizeof text, "%.16g", number);
    return value_fail(error, "must be from %.16g to %.16g, not %.*g", range.low, range.high,
                      strtod(text, NULL) == number ? 16 : 17, number);
}

bool value_bool(const Value *value, bool *flag, Error *error) {
    if (value->type != MSGPACK_OBJECT_BOOLEAN)
        return value_fail(error, "must be true or false");
    *flag = value->via.boolean;
    return true;
}

bool value_real(const Value *value, Range range, double *number, Error *error) {
    double read;
    if (value->type == MSGPACK_OBJECT_FLOAT64 || value->type == MSGPACK_OBJECT_FLOAT32)
        read = value->via.f64 + 0.0;
    else if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        read = (double)value->via.u64;
    else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        read = (double)value->via.i64;
    else
        return value_fail(error, "must be a number");
    if (!range_check(range, read, error))
        return false;
    *number = read;
    return true;
}

bool value_whole(const Value *value, Range range, int64_t *number, Error *error) {
    assert(range.low >= -WHOLE_MAX && range.high <= WHOLE_MAX);
    double read;
    if (!value_real(value, range, &read, error))
        return false;
    if ((double)(int64_t)read != read)
        return value_fail(error, "must be a whole number, not %.16g", read);
    *number = (int64_t)read;
    return true;
}

bool value_u32(const Value *value, Range range, uint32_t *number, Error *error) {
    assert(range.low >= 0 && range.high <= UINT32_MAX);
    int64_t read;
    if (!value_whole(value, range, &read, error))
        return false;
    *number = (uint32_t)read;
    return true;
}

bool value_reals(const Value *value, Range range, double *numbers, uint32_t count, Error *error) {
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size != count)
        return value_fail(error, "must be an array of %u numbers", count);
    for (uint32_t i = 0; i < count; i++)
        if (!value_real(&value->via.array.ptr[i], range, &numbers[i], error))
            return error_in_item(error, i);
    return true;
}

bool value_vec(const Value *value, Range range, Vec2 *vec, Error *error) {
    double pair[2];
    if (!value_reals(value, range, pair, 2, error))
        return false;
    *vec = (Vec2){pair[0], pair[1]};
    return true;
}

bool value_bytes(const Value *value, Bytes *bytes, Error *error) {
    if (!value_is_text(value))
        return value_fail(error, "must be bytes");
    *bytes = (Bytes){value->via.str.ptr, value->via.str.size};
    return true;
}

bool value_text(const Value *value, Bytes *text, Error *error) {
    Bytes read;
    if (!value_bytes(value, &read, error))
        return value_fail(error, "must be text");
    if (!bytes_are_utf8(read))
        return value_fail(error, "is not valid UTF-8");
    *text = read;
    return true;
}

bool value_choice(const Value *value, const char *const *names, int *index, Error *error) {
    Bytes text;
    if (!value_text(value, &text, error))
        return false;
    for (int i = 0; names[i]; i++) {
        if (bytes_equal(text, names[i])) {
            *index = i;
            return true;
        }
    }
    char choices[sizeof error->message] = "";
    for (size_t i = 0, used = 0; names[i] && used < sizeof choices; i++)
        used += (size_t)snprintf(choices + used, sizeof choices - used, "%s, ", names[i]);
    return value_fail(error, "must be one of %snot \"%s\"", choices, bytes_excerpt(text).text);
}

bool value_list(const Value *value, List *list, Error *error) {
    if (value->type == MSGPACK_OBJECT_ARRAY)
        *list = (List){value->via.array.ptr, value->via.array.size};
    else if (value->type == MSGPACK_OBJECT_MAP && value->via.map.size == 0)
        *list = (List){0};
    else
        return value_fail(error, "must be an array");
    return true;
}

bool value_hash(const Value *value, uint64_t *hash, Error *error) {
    enum {
        DIGITS = 16
    };
    char digits[DIGITS + 1] = "";
    if (value_is_text(value) && value->via.str.size == DIGITS)
        memcpy(digits, value->via.str.ptr, DIGITS);
    if (strspn(digits, "0123456789abcdefABCDEF") != DIGITS)
        return value_fail(error, "must be %d hex digits", DIGITS);
    *hash = strtoull(digits, NULL, 16);
    return true;
}

static int compare_ids(const void *a, const void *b) {
    uint32_t id_a = *(const uint32_t *)a;
    uint32_t id_b = *(const uint32_t *)b;
    return (id_a > id_b) - (id_a < id_b);
}

bool value_ids(const Value *value, Heap *heap, U32Array *ids, Error *error) {
    List list;
    if (!value_list(value, &list, error))
        return false;
    if (list.count == 0)
        return true;
    if (list.count > LIMIT_SPRITES)
        return error_set(error, ERROR_LIMIT, ": more than %d ids", LIMIT_SPRITES);
    if (!array_reserve(heap, ids, list.count))
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < list.count; i++)
        if (!value_u32(&list.items[i], RANGE_ID, &ids->items[i], error))
            return error_in_item(error, i);
    qsort(ids->items, list.count, sizeof *ids->items, compare_ids);
    for (uint32_t i = 0; i < list.count; i++)
        if (i == 0 || ids->items[i] != ids->items[ids->count - 1])
            ids->items[ids->count++] = ids->items[i];
    return true;
}
