// Numbers are printed in the fewest digits that read back the same: 0.1, not 0.10000000000000001.
#include "rpc/json/json.h"

#include "rpc/json/base64.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void put(Output *out, const char *text) {
    output_raw(out, text, strlen(text));
}

void json_write_text(Output *out, Bytes text) {
    put(out, "\"");
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.start[i];
        char escape[8];
        if (byte == '\n' || byte == '\t') {
            put(out, byte == '\n' ? "\\n" : "\\t");
        } else if (byte == '"' || byte == '\\') {
            snprintf(escape, sizeof escape, "\\%c", byte);
            put(out, escape);
        } else if (byte < ' ' || byte == 0x7f) {
            snprintf(escape, sizeof escape, "\\u%04x", byte);
            put(out, escape);
        } else {
            output_raw(out, &byte, 1);
        }
    }
    put(out, "\"");
}

static void write_number(Output *out, const Value *value) {
    char text[32] = "null";
    if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        snprintf(text, sizeof text, "%" PRIu64, value->via.u64);
    } else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        snprintf(text, sizeof text, "%" PRId64, value->via.i64);
    } else if (isfinite(value->via.f64)) {
        for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, value->via.f64);
            if (strtod(text, NULL) == value->via.f64)
                break;
        }
    }
    put(out, text);
}

// `extension` is NULL for plain bytes.
static void write_bytes(Output *out, Bytes bytes, const msgpack_object_ext *extension) {
    put(out, "{\"" JSON_BYTES_KEY "\":\"");
    base64_encode(bytes, out);
    char end[24] = "\"}";
    if (extension)
        snprintf(end, sizeof end, "\",\"$type\":%d}", extension->type);
    put(out, end);
}

static Bytes text_of(const Value *value) {
    return (Bytes){value->via.str.ptr, value->via.str.size};
}

void json_write_key(Output *out, const Value *key) {
    if (value_is_text(key) && bytes_are_utf8(text_of(key))) {
        json_write_text(out, text_of(key));
        return;
    }
    // A key that is a list or a map is written as base64 of its msgpack. As JSON text, nested
    // keys would double their escapes at every level.
    Output encoded = {.heap = out->heap};
    if (key->type == MSGPACK_OBJECT_ARRAY || key->type == MSGPACK_OBJECT_MAP) {
        output_value(&encoded, key);
        put(out, "\"");
        base64_encode(output_bytes(&encoded), out);
        put(out, "\"");
    } else {
        json_write(&encoded, key);
        if (encoded.bytes)
            json_write_text(out, output_bytes(&encoded));
    }
    out->failed |= encoded.failed;
    output_free(&encoded);
}

static void write_map(Output *out, const msgpack_object_map *map) {
    put(out, "{");
    for (uint32_t i = 0; i < map->size; i++) {
        put(out, i > 0 ? "," : "");
        json_write_key(out, &map->ptr[i].key);
        put(out, ":");
        json_write(out, &map->ptr[i].val);
    }
    put(out, "}");
}

static void write_array(Output *out, const msgpack_object_array *array) {
    put(out, "[");
    for (uint32_t i = 0; i < array->size; i++) {
        put(out, i > 0 ? "," : "");
        json_write(out, &array->ptr[i]);
    }
    put(out, "]");
}

void json_write(Output *out, const Value *value) {
    switch (value->type) {
    case MSGPACK_OBJECT_NIL:
        put(out, "null");
        break;
    case MSGPACK_OBJECT_BOOLEAN:
        put(out, value->via.boolean ? "true" : "false");
        break;
    case MSGPACK_OBJECT_STR:
    case MSGPACK_OBJECT_BIN:
        if (value->type == MSGPACK_OBJECT_STR && bytes_are_utf8(text_of(value)))
            json_write_text(out, text_of(value));
        else
            write_bytes(out, text_of(value), NULL);
        break;
    case MSGPACK_OBJECT_EXT:
        write_bytes(out, (Bytes){value->via.ext.ptr, value->via.ext.size}, &value->via.ext);
        break;
    case MSGPACK_OBJECT_ARRAY:
        write_array(out, &value->via.array);
        break;
    case MSGPACK_OBJECT_MAP:
        write_map(out, &value->via.map);
        break;
    default:
        write_number(out, value);
    }
}
