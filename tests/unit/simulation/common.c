#include "simulation/common.h"

#include "base/hash.h"
#include "simulation/faults/subprocess.h"

const char *const ROOM_NAMES[] = {"a", "b", "c"};
Heap test_heap;

int room_number(Bytes name) {
    int room = 0;
    while (room < ROOM_COUNT && !bytes_equal(name, ROOM_NAMES[room]))
        room++;
    require(room < ROOM_COUNT, "nobody made the room \"%s\"", bytes_excerpt(name).text);
    return room;
}

const Value *field_of(const Value *map, const char *key) {
    static const Value nil = {.type = MSGPACK_OBJECT_NIL};
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (bytes_equal(text_of(&map->via.map.ptr[i].key), key))
            return &map->via.map.ptr[i].val;
    return &nil;
}

double number_of(const Value *value) {
    double number = 0;
    Error error;
    require(is_nil(value) || value_real(value, RANGE(-1e300, 1e300), &number, &error), "a field%s",
            error.message);
    return number;
}

Bytes text_of(const Value *value) {
    return value_is_text(value) ? (Bytes){value->via.str.ptr, value->via.str.size} : bytes_of("");
}

List list_of(const Value *value) {
    return value->type == MSGPACK_OBJECT_ARRAY ? (List){value->via.array.ptr, value->via.array.size}
                                               : (List){0};
}

uint64_t digest_of(const Value *value) {
    Output encoded = {.heap = &test_heap};
    output_value(&encoded, value);
    uint64_t digest = hash_bytes(encoded.bytes, encoded.size, 0);
    output_free(&encoded);
    return digest;
}
