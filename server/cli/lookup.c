#include "cli/lookup.h"

#include <ctype.h>

Bytes text_or_empty(const Value *value) {
    return value && value_is_text(value) ? (Bytes){value->via.str.ptr, value->via.str.size}
                                         : bytes_of("");
}

const Value *lookup_key(const Value *map, Bytes key) {
    for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (bytes_same(text_or_empty(&map->via.map.ptr[i].key), key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

const Value *lookup_field(const Value *map, const char *key) {
    return lookup_key(map, bytes_of(key));
}

static const Value *lookup_item(const msgpack_object_array *list, Bytes digits) {
    uint64_t index = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!isdigit((unsigned char)digits.start[i]) || index > list->size)
            return NULL;
        index = index * 10 + (uint64_t)(digits.start[i] - '0');
    }
    return digits.size > 0 && index < list->size ? &list->ptr[index] : NULL;
}

Bytes path_take_first(Bytes *path) {
    const char *dot = memchr(path->start, '.', path->size);
    Bytes first = {path->start, dot ? (size_t)(dot - path->start) : path->size};
    size_t taken = first.size + (dot != NULL);
    *path = (Bytes){path->start + taken, path->size - taken};
    return first;
}

const Value *lookup_path(const Value *value, Bytes path) {
    while (value && path.size > 0) {
        Bytes part = path_take_first(&path);
        value = value->type == MSGPACK_OBJECT_ARRAY ? lookup_item(&value->via.array, part)
                                                    : lookup_key(value, part);
    }
    return value;
}
