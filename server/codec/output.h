// A growing buffer, and msgpack written into it. When memory runs out `failed` is set and stays
// set, and the contents are then invalid, so a writer checks only once, at its end.
#pragma once

#include "codec/value.h"

#include <string.h>

// (Output){.heap = heap} is empty.
typedef struct Output {
    Heap *heap;
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
} Output;

// Leaves it empty and usable.
void output_free(Output *out);
// Truncates to `size` bytes, which must have been written before any failure, and clears `failed`.
void output_rewind(Output *out, size_t size);
// Makes room for that many more bytes.
bool output_reserve(Output *out, size_t extra_bytes);

// Adds bytes for the caller to fill in. NULL on failure.
static inline uint8_t *output_extend(Output *out, size_t size) {
    if (out->capacity - out->size <= size && !output_reserve(out, size))
        return NULL;
    out->size += size;
    return out->bytes + out->size - size;
}

static inline void output_raw(Output *out, const void *bytes, size_t size) {
    uint8_t *place = output_extend(out, size);
    if (place && size > 0)
        memcpy(place, bytes, size);
}

static inline Bytes output_bytes(const Output *out) {
    return (Bytes){(const char *)out->bytes, out->size};
}

// Adds plain text, without a terminator.
void output_format(Output *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

void output_nil(Output *out);
void output_bool(Output *out, bool flag);
void output_uint(Output *out, uint64_t number);
void output_int(Output *out, int64_t number);
// As a float32 if that loses nothing.
void output_real(Output *out, double number);
void output_vec(Output *out, Vec2 vec);
// Writes a C string, such as a map's key.
void output_string(Output *out, const char *text);
void output_text(Output *out, Bytes text);
void output_bin(Output *out, Bytes bytes);
// 16 hex digits.
void output_hash(Output *out, uint64_t hash);
// [code, message]
void output_error(Output *out, const Error *error);
void output_ids(Output *out, const U32Array *ids);
void output_value(Output *out, const Value *value);
void output_array(Output *out, size_t count);
void output_map(Output *out, size_t count);

// For when the count or size is known only afterwards: give what these return to output_close.
size_t output_open_array(Output *out);
size_t output_open_map(Output *out);
size_t output_open_bin(Output *out);
void output_close(Output *out, size_t opened, size_t count);
