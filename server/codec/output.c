#include "codec/output.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

// The first bytes of the msgpack headers that have a 32-bit count after them.
enum {
    HEADER_BIN32 = 0xc6,
    HEADER_ARRAY32 = 0xdd,
    HEADER_MAP32 = 0xdf,
};

void output_free(Output *out) {
    heap_free(out->bytes);
    *out = (Output){.heap = out->heap};
}

void output_rewind(Output *out, size_t size) {
    if (size < out->size)
        out->size = size;
    out->failed = false;
}

bool output_reserve(Output *out, size_t extra_bytes) {
    enum {
        LEAST_BYTES = 128
    };
    if (out->capacity - out->size > extra_bytes)
        return true;
    size_t capacity = out->size + out->size / 2 + extra_bytes + LEAST_BYTES;
    uint8_t *bytes = out->failed ? NULL : heap_resize(out->heap, out->bytes, capacity, 1);
    if (!bytes) {
        out->failed = true;
        return false;
    }
    out->bytes = bytes;
    out->capacity = capacity;
    return true;
}

static inline int append(void *out, const char *bytes, size_t size) {
    output_raw(out, bytes, size);
    return 0;
}

// Made afresh for each value, so that the compiler can inline the callback.
#define PACKER(out) (&(msgpack_packer){out, append})
#define INLINE_CALLS __attribute__((flatten))

void output_format(Output *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *place = (char *)output_extend(out, size + 1);
    if (!place)
        return;
    va_start(arguments, format);
    vsnprintf(place, size + 1, format, arguments);
    va_end(arguments);
    out->size--;
}

void output_nil(Output *out) {
    msgpack_pack_nil(PACKER(out));
}

void output_bool(Output *out, bool flag) {
    if (flag)
        msgpack_pack_true(PACKER(out));
    else
        msgpack_pack_false(PACKER(out));
}

INLINE_CALLS void output_uint(Output *out, uint64_t number) {
    msgpack_pack_uint64(PACKER(out), number);
}

void output_int(Output *out, int64_t number) {
    msgpack_pack_int64(PACKER(out), number);
}

INLINE_CALLS void output_real(Output *out, double number) {
    if (fabs(number) <= FLT_MAX && (double)(float)number == number)
        msgpack_pack_float(PACKER(out), (float)number + 0.0F);
    else
        msgpack_pack_double(PACKER(out), number);
}

INLINE_CALLS void output_vec(Output *out, Vec2 vec) {
    output_array(out, 2);
    output_real(out, vec.x);
    output_real(out, vec.y);
}

void output_string(Output *out, const char *text) {
    output_text(out, (Bytes){text, strlen(text)});
}

INLINE_CALLS void output_text(Output *out, Bytes text) {
    msgpack_pack_str(PACKER(out), text.size);
    output_raw(out, text.start, text.size);
}

void output_bin(Output *out, Bytes bytes) {
    msgpack_pack_bin(PACKER(out), bytes.size);
    output_raw(out, bytes.start, bytes.size);
}

void output_hash(Output *out, uint64_t hash) {
    char digits[16];
    for (size_t i = sizeof digits; i-- > 0; hash >>= 4)
        digits[i] = "0123456789abcdef"[hash & 15];
    output_text(out, (Bytes){digits, sizeof digits});
}

void output_error(Output *out, const Error *error) {
    output_array(out, 2);
    output_uint(out, error->code);
    output_string(out, error->message);
}

void output_ids(Output *out, const U32Array *ids) {
    output_array(out, ids->count);
    for (size_t i = 0; i < ids->count; i++)
        output_uint(out, ids->items[i]);
}

void output_value(Output *out, const Value *value) {
    msgpack_pack_object(PACKER(out), *value);
}

INLINE_CALLS void output_array(Output *out, size_t count) {
    msgpack_pack_array(PACKER(out), count);
}

INLINE_CALLS void output_map(Output *out, size_t count) {
    msgpack_pack_map(PACKER(out), count);
}

static size_t open_header(Output *out, uint8_t first_byte) {
    const uint8_t header[1 + sizeof(uint32_t)] = {first_byte};
    size_t opened = out->size;
    output_raw(out, header, sizeof header);
    return opened;
}

size_t output_open_array(Output *out) {
    return open_header(out, HEADER_ARRAY32);
}

size_t output_open_map(Output *out) {
    return open_header(out, HEADER_MAP32);
}

size_t output_open_bin(Output *out) {
    return open_header(out, HEADER_BIN32);
}

void output_close(Output *out, size_t opened, size_t count) {
    if (count > UINT32_MAX)
        out->failed = true;
    if (out->failed)
        return;
    assert(opened + 1 + sizeof(uint32_t) <= out->size);
    uint32_t big_endian = __builtin_bswap32((uint32_t)count);
    memcpy(out->bytes + opened + 1, &big_endian, sizeof big_endian);
}
