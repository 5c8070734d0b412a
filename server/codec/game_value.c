#include "codec/game_value.h"

#include <float.h>
#include <stdlib.h>

enum {
    SMALL_MAP_PAIRS = 6,
};

typedef struct Writer {
    Output out;
    WholeFloats floats;
    size_t max_bytes;
    Error *error;
} Writer;

static bool is_integer(const Value *value) {
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
           value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
}

static bool is_float(const Value *value) {
    return value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;
}

static int key_rank(const Value *key) {
    return key->type == MSGPACK_OBJECT_BOOLEAN ? key->via.boolean : 2 + value_is_text(key);
}

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

int game_value_compare_keys(const void *left, const void *right) {
    const Value *a = left;
    const Value *b = right;
    if (key_rank(a) != key_rank(b) || a->type == MSGPACK_OBJECT_BOOLEAN)
        return key_rank(a) - key_rank(b);
    if (value_is_text(a)) {
        uint32_t shared = a->via.str.size < b->via.str.size ? a->via.str.size : b->via.str.size;
        int order = shared > 0 ? memcmp(a->via.str.ptr, b->via.str.ptr, shared) : 0;
        return order != 0 ? order : THREE_WAY(a->via.str.size, b->via.str.size);
    }
    if (is_integer(a) && is_integer(b))
        return THREE_WAY(a->via.i64, b->via.i64);
    double x = is_integer(a) ? (double)a->via.i64 : a->via.f64;
    double y = is_integer(b) ? (double)b->via.i64 : b->via.f64;
    // Only the largest integers round to a float that is a key, and they are below it.
    return x != y ? THREE_WAY(x, y) : is_float(a) - is_float(b);
}

// Most maps are so small that calling qsort would cost more than sorting them.
void game_value_sort_pairs(msgpack_object_kv *pairs, size_t count) {
    if (count > SMALL_MAP_PAIRS) {
        qsort(pairs, count, sizeof *pairs, game_value_compare_keys);
        return;
    }
    for (size_t next = 1; next < count; next++)
        for (size_t i = next; i > 0 && game_value_compare_keys(&pairs[i - 1], &pairs[i]) > 0; i--)
            SWAP(pairs[i - 1], pairs[i]);
}

// Gives a number the type that it has in Lua.
static Value with_lua_type(Value value, WholeFloats floats) {
    if (value.type == MSGPACK_OBJECT_POSITIVE_INTEGER && value.via.u64 > INT64_MAX)
        return (Value){MSGPACK_OBJECT_FLOAT64, {.f64 = (double)value.via.u64}};
    if (!is_float(&value) || floats == WHOLE_FLOATS_KEPT || !(fabs(value.via.f64) <= WHOLE_MAX))
        return value;
    int64_t whole = (int64_t)value.via.f64;
    if ((double)whole != value.via.f64)
        return value;
    return (Value){whole < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER,
                   {.i64 = whole}};
}

static bool write_value(Writer *writer, const Value *given, int depth);

static bool fail_at_key(Error *error, const Value *key) {
    if (error->code != ERROR_INVALID)
        return false;
    if (is_integer(key))
        return error_in_item(error, (size_t)key->via.i64);
    return error_in_field(error, bytes_excerpt((Bytes){key->via.str.ptr, key->via.str.size}).text);
}

// `pairs` is space for a copy of the map's.
static bool write_pairs(Writer *writer, const msgpack_object_map *map, msgpack_object_kv *pairs,
                        int depth) {
    Error *error = writer->error;
    for (uint32_t i = 0; i < map->size; i++) {
        Value key = with_lua_type(map->ptr[i].key, WHOLE_FLOATS_TO_INTEGERS);
        if (!is_integer(&key) && !value_is_text(&key))
            return value_fail(error, "a key must be text or a whole number");
        pairs[i] = (msgpack_object_kv){key, map->ptr[i].val};
    }
    game_value_sort_pairs(pairs, map->size);
    output_map(&writer->out, map->size);
    for (uint32_t i = 0; i < map->size; i++) {
        if (i > 0 && game_value_compare_keys(&pairs[i - 1], &pairs[i]) == 0)
            return value_fail(error, "repeated key") || fail_at_key(error, &pairs[i].key);
        if (!write_value(writer, &pairs[i].key, depth) ||
            !write_value(writer, &pairs[i].val, depth))
            return fail_at_key(error, &pairs[i].key);
    }
    return true;
}

static bool refuse_size(const Writer *writer) {
    return error_set(writer->error, ERROR_LIMIT, ": takes more than %zu bytes", writer->max_bytes);
}

static bool write_map(Writer *writer, const msgpack_object_map *map, int depth) {
    if (map->size > writer->max_bytes)
        return refuse_size(writer);
    msgpack_object_kv few[SMALL_MAP_PAIRS];
    if (map->size <= COUNT_OF(few))
        return write_pairs(writer, map, few, depth);
    msgpack_object_kv *pairs = heap_alloc(writer->out.heap, map->size, sizeof *pairs);
    bool written =
        pairs ? write_pairs(writer, map, pairs, depth) : error_out_of_memory(writer->error);
    heap_free(pairs);
    return written;
}

static bool write_array(Writer *writer, const msgpack_object_array *array, int depth) {
    output_array(&writer->out, array->size);
    for (uint32_t i = 0; i < array->size; i++)
        if (!write_value(writer, &array->ptr[i], depth))
            return writer->error->code == ERROR_INVALID && error_in_item(writer->error, i);
    return true;
}

static bool write_value(Writer *writer, const Value *given, int depth) {
    Error *error = writer->error;
    Value value = with_lua_type(*given, writer->floats);
    size_t text_size = value_is_text(&value) ? value.via.str.size : 0;
    if (writer->out.size + text_size >= writer->max_bytes)
        return refuse_size(writer);
    if (value.type == MSGPACK_OBJECT_EXT)
        return value_fail(error, "must not be an extension");
    if (value.type == MSGPACK_OBJECT_ARRAY || value.type == MSGPACK_OBJECT_MAP) {
        if (depth == GAME_VALUE_MAX_DEPTH)
            return error_set(error, ERROR_LIMIT, ": nested more than %d deep", depth);
        return value.type == MSGPACK_OBJECT_MAP ? write_map(writer, &value.via.map, depth + 1)
                                                : write_array(writer, &value.via.array, depth + 1);
    }
    if (is_float(&value)) {
        output_real(&writer->out, value.via.f64);
        return range_check(RANGE(-DBL_MAX, DBL_MAX), value.via.f64, error);
    }
    if (value_is_text(&value))
        value.type = bytes_are_utf8((Bytes){value.via.str.ptr, text_size}) ? MSGPACK_OBJECT_STR
                                                                           : MSGPACK_OBJECT_BIN;
    output_value(&writer->out, &value);
    return true;
}

Blob *game_value_read(const Value *value, WholeFloats floats, size_t max_bytes, Heap *heap,
                      Error *error) {
    Writer writer = {{.heap = heap}, floats, max_bytes, error};
    Blob *blob = NULL;
    if (write_value(&writer, value, 0) && (writer.out.size <= max_bytes || refuse_size(&writer))) {
        blob = writer.out.failed ? NULL : blob_create(heap, writer.out.bytes, writer.out.size);
        if (!blob)
            error_write_out_of_memory(error);
    }
    output_free(&writer.out);
    return blob;
}
