// Reading stored bytes that may have come from anyone. They hold little-endian numbers, varints,
// and records: msgpack arrays of three or four items, with the limits of a message.
#pragma once

#include "codec/output.h"

// Reading past the end sets `failed`, which stays set, and gives zeros.
typedef struct Cursor {
    const char *at;
    size_t left;
    bool failed;
} Cursor;

static inline Cursor cursor_over(Bytes bytes) {
    return (Cursor){bytes.start, bytes.size, false};
}

Bytes cursor_take(Cursor *cursor, size_t size);
void cursor_read(Cursor *cursor, void *into, size_t size);
uint32_t cursor_varint(Cursor *cursor);
// These read f64s, and fail with `name` as the error's path if one is out of range. -0 becomes 0.
bool cursor_real(Cursor *cursor, const char *name, Range range, double *number, Error *error);
bool cursor_vec(Cursor *cursor, const char *name, Range range, Vec2 *vec, Error *error);

#define CURSOR_READ(cursor, variable) cursor_read(cursor, &(variable), sizeof(variable))

// The put_ functions write into space that the caller has reserved, and return the end of it.
enum {
    VARINT_MAX_BYTES = 5,
};

static inline uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size) {
    memcpy(at, bytes, size);
    return at + size;
}

#define PUT(at, Type, value) put_bytes(at, &(Type){value}, sizeof(Type))

// Seven bits a byte, the lowest first. The top bit says that more follow.
static inline uint8_t *put_varint(uint8_t *at, uint32_t number) {
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

// (RecordReader){.heap = heap} is ready.
typedef struct RecordReader {
    Heap *heap;
    msgpack_zone *zone;
    Output charge; // never written; it charges the heap for the zone's memory
} RecordReader;

// The items last until the reader's next record.
bool record_read(RecordReader *reader, Cursor *cursor, List *record, Error *error);
void record_reader_free(RecordReader *reader);

// Changes the error's code to ERROR_DAMAGED, unless memory ran out. Returns false.
bool error_mark_damaged(Error *error);
