#include "values.h"

#include <string.h>

void pack_text(msgpack_packer *packer, const char *text) {
    msgpack_pack_str(packer, strlen(text));
    msgpack_pack_str_body(packer, text, strlen(text));
}

void pack_text_field(msgpack_packer *packer, const char *key, const char *text) {
    pack_text(packer, key);
    pack_text(packer, text);
}

void pack_number_field(msgpack_packer *packer, const char *key, double number) {
    pack_text(packer, key);
    msgpack_pack_double(packer, number);
}

void pack_vec_field(msgpack_packer *packer, const char *key, double x, double y) {
    pack_text(packer, key);
    msgpack_pack_array(packer, 2);
    msgpack_pack_double(packer, x);
    msgpack_pack_double(packer, y);
}

const msgpack_object *field_of(const msgpack_object *map, const char *key) {
    for (size_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (text_is(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

const msgpack_object *item_of(const msgpack_object *array, size_t index) {
    bool present = array && array->type == MSGPACK_OBJECT_ARRAY && index < array->via.array.size;
    return present ? &array->via.array.ptr[index] : NULL;
}

double number_of(const msgpack_object *value) {
    if (!value)
        return 0;
    switch (value->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return (double)value->via.u64;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return (double)value->via.i64;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return value->via.f64;
    default:
        return 0;
    }
}

bool text_is(const msgpack_object *value, const char *text) {
    return value && value->type == MSGPACK_OBJECT_STR && value->via.str.size == strlen(text) &&
           memcmp(value->via.str.ptr, text, strlen(text)) == 0;
}
