// A sprite's data is sent to every subscriber, so values that common msgpack decoders reject are
// refused here, when they arrive.
#include "codec/data_field.h"

#include "base/blob.h"

#include <float.h>

enum {
    DATA_MAX_DEPTH = 27, // an event wraps it in 5 more levels, and a message may have 32
};

static bool check_value(const Value *value, int depth, Error *error);

// Of the negative types, which msgpack reserves, only the timestamp is defined.
static bool check_extension(const msgpack_object_ext *ext, Error *error) {
    enum {
        TIMESTAMP = -1,
        NANOSECONDS_MAX = 999999999
    };
    if (ext->type >= 0 || (ext->type == TIMESTAMP && ext->size == 4))
        return true;
    if (ext->type != TIMESTAMP || (ext->size != 8 && ext->size != 12))
        return value_fail(error, "is a reserved extension, and no timestamp");
    uint32_t head;
    memcpy(&head, ext->ptr, sizeof head);
    uint32_t nanoseconds = __builtin_bswap32(head) >> (ext->size == 8 ? 2 : 0);
    return nanoseconds <= NANOSECONDS_MAX || value_fail(error, "is a malformed timestamp");
}

static bool check_map(const msgpack_object_map *map, int depth, Error *error) {
    for (uint32_t i = 0; i < map->size; i++) {
        const Value *key = &map->ptr[i].key;
        if (!check_value(key, depth + 1, error))
            return error_in_field(error, "(key)");
        Excerpt name = bytes_excerpt(
            value_is_text(key) ? (Bytes){key->via.str.ptr, key->via.str.size} : bytes_of("(key)"));
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (msgpack_object_equal(map->ptr[earlier].key, *key))
                return error_set(error, ERROR_INVALID, "%s: repeated key", name.text);
        if (!check_value(&map->ptr[i].val, depth + 1, error))
            return error->code == ERROR_INVALID && error_in_field(error, name.text);
    }
    return true;
}

static bool check_value(const Value *value, int depth, Error *error) {
    bool nests = value->type == MSGPACK_OBJECT_ARRAY || value->type == MSGPACK_OBJECT_MAP;
    if (nests && depth == DATA_MAX_DEPTH)
        return error_set(error, ERROR_LIMIT, ": nested more than %d deep", DATA_MAX_DEPTH);
    Bytes text;
    switch (value->type) {
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return range_check((Range){-DBL_MAX, DBL_MAX}, value->via.f64, error);
    case MSGPACK_OBJECT_STR:
        return value_text(value, &text, error);
    case MSGPACK_OBJECT_EXT:
        return check_extension(&value->via.ext, error);
    case MSGPACK_OBJECT_MAP:
        return check_map(&value->via.map, depth, error);
    case MSGPACK_OBJECT_ARRAY:
        for (uint32_t i = 0; i < value->via.array.size; i++)
            if (!check_value(&value->via.array.ptr[i], depth + 1, error))
                return error_in_item(error, i);
        return true;
    default:
        return true;
    }
}

static bool store_encoded(const FieldReader *reader, const Value *value, const Output *encoded,
                          Blob **data) {
    if (encoded->failed)
        return error_out_of_memory(reader->error);
    if (encoded->size > LIMIT_DATA_BYTES)
        return error_set(reader->error, ERROR_LIMIT, ": takes %zu bytes, and the limit is %d",
                         encoded->size, LIMIT_DATA_BYTES);
    if (!check_value(value, 0, reader->error))
        return false;
    *data = blob_create(reader->heap, encoded->bytes, encoded->size);
    return *data || error_out_of_memory(reader->error);
}

static bool read_data(const FieldReader *reader, const Value *value, void *field) {
    Output encoded = {.heap = reader->heap};
    output_value(&encoded, value);
    bool kept = store_encoded(reader, value, &encoded, field);
    output_free(&encoded);
    return kept;
}

static const Blob *blob_in(const void *field) {
    return *(Blob *const *)field;
}

static void write_data(Output *out, const void *field) {
    output_raw(out, blob_in(field)->bytes, blob_in(field)->size);
}

static bool equal_data(const void *field_a, const void *field_b) {
    const Blob *a = blob_in(field_a);
    const Blob *b = blob_in(field_b);
    return a == b || (a && b && a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0);
}

static bool has_data(const void *field) {
    return blob_in(field) != NULL;
}

static void clear_data(void *field) {
    *(Blob **)field = NULL;
}

const FieldType field_data = {read_data,          write_data,
                              equal_data,         .size = sizeof(Blob *),
                              .is_set = has_data, .clear = clear_data};
