#include "codec/msgpack_scan.h"

#include <string.h>

static const char *read_big_endian(const char *at, unsigned size, uint64_t *number) {
    *number = 0;
    for (unsigned i = 0; i < size; i++)
        *number = *number << 8 | (uint8_t)at[i];
    return at + size;
}

static void set_integer(Value *value, int64_t number) {
    value->type = number < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER;
    value->via.i64 = number;
}

static const char *scan_signed(const char *at, unsigned size, Value *value) {
    uint64_t bits;
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    at = read_big_endian(at, size, &bits);
    set_integer(value, (int64_t)((bits ^ sign) - sign));
    return at;
}

static const char *scan_float(const char *at, unsigned size, Value *value) {
    uint64_t bits;
    at = read_big_endian(at, size, &bits);
    float single;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&value->via.f64, &bits, sizeof bits);
    if (size == sizeof single)
        value->via.f64 = single;
    value->type = MSGPACK_OBJECT_FLOAT64;
    return at;
}

static const char *with_size(const char *at, msgpack_object_type type, uint32_t size,
                             Value *value) {
    value->type = type;
    switch (type) {
    case MSGPACK_OBJECT_ARRAY:
        value->via.array = (msgpack_object_array){size, NULL};
        return at;
    case MSGPACK_OBJECT_MAP:
        value->via.map = (msgpack_object_map){size, NULL};
        return at;
    case MSGPACK_OBJECT_EXT:
        value->via.ext = (msgpack_object_ext){(int8_t)*at, size, at + 1};
        return at + 1 + size;
    default:
        value->via.str = (msgpack_object_str){size, at};
        return at + size;
    }
}

static const char *scan_sized(const char *at, msgpack_object_type type, unsigned size_bytes,
                              Value *value) {
    uint64_t size;
    at = read_big_endian(at, size_bytes, &size);
    return with_size(at, type, (uint32_t)size, value);
}

// The ranges of the first byte are those of the format's table, in its order.
const char *msgpack_scan(const char *at, Value *value) {
    unsigned first = (uint8_t)*at++;
    if (first <= 0x7f || first >= 0xe0) {
        set_integer(value, (int8_t)first);
        return at;
    }
    if (first <= 0x8f)
        return with_size(at, MSGPACK_OBJECT_MAP, first & 0xf, value);
    if (first <= 0x9f)
        return with_size(at, MSGPACK_OBJECT_ARRAY, first & 0xf, value);
    if (first <= 0xbf)
        return with_size(at, MSGPACK_OBJECT_STR, first & 0x1f, value);
    if (first <= 0xc3) {
        value->type = first == 0xc0 ? MSGPACK_OBJECT_NIL : MSGPACK_OBJECT_BOOLEAN;
        value->via.boolean = first == 0xc3;
        return at;
    }
    if (first <= 0xc6)
        return scan_sized(at, MSGPACK_OBJECT_BIN, 1U << (first - 0xc4), value);
    if (first <= 0xc9)
        return scan_sized(at, MSGPACK_OBJECT_EXT, 1U << (first - 0xc7), value);
    if (first <= 0xcb)
        return scan_float(at, 4U << (first - 0xca), value);
    if (first <= 0xcf) {
        value->type = MSGPACK_OBJECT_POSITIVE_INTEGER;
        return read_big_endian(at, 1U << (first - 0xcc), &value->via.u64);
    }
    if (first <= 0xd3)
        return scan_signed(at, 1U << (first - 0xd0), value);
    if (first <= 0xd8)
        return with_size(at, MSGPACK_OBJECT_EXT, 1U << (first - 0xd4), value);
    if (first <= 0xdb)
        return scan_sized(at, MSGPACK_OBJECT_STR, 1U << (first - 0xd9), value);
    if (first <= 0xdd)
        return scan_sized(at, MSGPACK_OBJECT_ARRAY, 2U << (first - 0xdc), value);
    return scan_sized(at, MSGPACK_OBJECT_MAP, 2U << (first - 0xde), value);
}

__attribute__((flatten)) const char *msgpack_skip(const char *at) {
    for (size_t left = 1; left > 0; left--) {
        Value value;
        at = msgpack_scan(at, &value);
        if (value.type == MSGPACK_OBJECT_ARRAY)
            left += value.via.array.size;
        else if (value.type == MSGPACK_OBJECT_MAP)
            left += 2 * (size_t)value.via.map.size;
    }
    return at;
}
