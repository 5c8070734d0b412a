// msgpack-c decodes only whole values, so the headers of arrays and maps are read here, and it is
// given one scalar or one key at a time.
#include "rpc/json/json_stream.h"

#include "rpc/json/base64.h"
#include "rpc/json/json.h"

#include <assert.h>

enum {
    BIN_PIECE_BYTES = 3 << 12, // whole groups of base64
    ZONE_BYTES = 256,
};

static void skip(Bytes *bytes, size_t size) {
    assert(size <= bytes->size);
    *bytes = (Bytes){bytes->start + size, bytes->size - size};
}

// Returns the size of the header, or 0 if the next value is no array or map.
static size_t read_container_header(Bytes msgpack, JsonStreamLevel *level) {
    const uint8_t *header = (const uint8_t *)msgpack.start;
    *level = (JsonStreamLevel){0};
    if (header[0] >= 0x80 && header[0] <= 0x9f) { // fixmap, fixarray
        *level = (JsonStreamLevel){.count = header[0] & 15, .is_map = header[0] < 0x90};
        return 1;
    }
    if (header[0] < 0xdc || header[0] > 0xdf) // array 16 and 32, map 16 and 32
        return 0;
    size_t size = header[0] & 1 ? 5 : 3;
    level->is_map = header[0] >= 0xde;
    for (size_t i = 1; i < size; i++)
        level->count = level->count << 8 | header[i];
    return size;
}

// Sets `out->failed` if memory runs out.
static bool take_value(JsonStream *stream, msgpack_zone *zone, Value *value, Output *out) {
    size_t size = 0;
    out->failed |=
        msgpack_unpack(stream->msgpack.start, stream->msgpack.size, &size, zone, value) < 0;
    skip(&stream->msgpack, size);
    return !out->failed;
}

static void begin_value(JsonStream *stream, msgpack_zone *zone, Output *out) {
    JsonStreamLevel level;
    size_t header_bytes = read_container_header(stream->msgpack, &level);
    if (header_bytes > 0) {
        assert(stream->depth < LEDGE_MAX_DEPTH);
        skip(&stream->msgpack, header_bytes);
        stream->open[stream->depth++] = level;
        output_raw(out, level.is_map ? "{" : "[", 1);
        return;
    }
    Value value;
    if (!take_value(stream, zone, &value, out))
        return;
    if (value.type == MSGPACK_OBJECT_BIN && value.via.bin.size > BIN_PIECE_BYTES) {
        stream->bin = (Bytes){value.via.bin.ptr, value.via.bin.size};
        output_format(out, "{\"" JSON_BYTES_KEY "\":\"");
    } else {
        json_write(out, &value);
    }
}

static void continue_bin(JsonStream *stream, Output *out) {
    size_t size = stream->bin.size < BIN_PIECE_BYTES ? stream->bin.size : BIN_PIECE_BYTES;
    base64_encode((Bytes){stream->bin.start, size}, out);
    skip(&stream->bin, size);
    if (stream->bin.size == 0)
        output_raw(out, "\"}", 2);
}

static void continue_container(JsonStream *stream, msgpack_zone *zone, Output *out) {
    JsonStreamLevel *level = &stream->open[stream->depth - 1];
    if (level->written == level->count) {
        output_raw(out, level->is_map ? "}" : "]", 1);
        stream->depth--;
        return;
    }
    if (level->written++ > 0)
        output_raw(out, ",", 1);
    Value key;
    if (level->is_map && take_value(stream, zone, &key, out)) {
        json_write_key(out, &key);
        output_raw(out, ":", 1);
    }
    if (!out->failed)
        begin_value(stream, zone, out);
}

static bool is_done(const JsonStream *stream) {
    return stream->msgpack.size == 0 && stream->bin.size == 0 && stream->depth == 0;
}

bool json_stream_write(JsonStream *stream, Output *out, size_t until_size) {
    msgpack_zone *zone = msgpack_zone_new(ZONE_BYTES); // for keys that are arrays or maps
    out->failed |= !zone;
    while (!is_done(stream) && out->size < until_size && !out->failed) {
        if (stream->bin.size > 0)
            continue_bin(stream, out);
        else if (stream->depth > 0)
            continue_container(stream, zone, out);
        else
            begin_value(stream, zone, out);
    }
    msgpack_zone_free(zone);
    return is_done(stream);
}
