// Converts one msgpack value to JSON a piece at a time, so that a large reply neither stalls its
// worker nor is held twice. The text is the same as json_write's.
#pragma once

#include "codec/output.h"
#include "ledge_framing.h"

// An array or map that has begun and not ended.
typedef struct JsonStreamLevel {
    uint32_t written, count; // of items or pairs
    bool is_map;
} JsonStreamLevel;

// Zero it, and set `msgpack` to one whole value, which must last until the stream is done.
typedef struct JsonStream {
    Bytes msgpack; // what is left to convert
    Bytes bin;     // what is left of a long `bin`
    JsonStreamLevel open[LEDGE_MAX_DEPTH];
    size_t depth;
} JsonStream;

// Appends text until `out` holds at least `until_size` bytes. Returns true once the value is done.
bool json_stream_write(JsonStream *stream, Output *out, size_t until_size);
