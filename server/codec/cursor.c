#include "codec/cursor.h"

#include "ledge_framing.h"

#include <assert.h>

Bytes cursor_take(Cursor *cursor, size_t size) {
    if (cursor->failed || size > cursor->left) {
        cursor->failed = true;
        return (Bytes){"", 0};
    }
    Bytes taken = {cursor->at, size};
    cursor->at += size;
    cursor->left -= size;
    return taken;
}

void cursor_read(Cursor *cursor, void *into, size_t size) {
    Bytes taken = cursor_take(cursor, size);
    if (cursor->failed)
        memset(into, 0, size);
    else
        memcpy(into, taken.start, size);
}

uint32_t cursor_varint(Cursor *cursor) {
    uint64_t number = 0;
    for (int i = 0; i < VARINT_MAX_BYTES; i++) {
        uint8_t byte;
        CURSOR_READ(cursor, byte);
        number |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80 && number <= UINT32_MAX)
            return (uint32_t)number;
    }
    cursor->failed = true;
    return 0;
}

bool cursor_real(Cursor *cursor, const char *name, Range range, double *number, Error *error) {
    CURSOR_READ(cursor, *number);
    *number += 0.0;
    return range_check(range, *number, error) || error_in_field(error, name);
}

bool cursor_vec(Cursor *cursor, const char *name, Range range, Vec2 *vec, Error *error) {
    return cursor_real(cursor, name, range, &vec->x, error) &&
           cursor_real(cursor, name, range, &vec->y, error);
}

static bool stop_at_first(void *found, const LedgeMessage *message) {
    *(LedgeMessage *)found = *message;
    return false;
}

// No more bytes will come, so an unfinished record is not worth holding.
static void *refuse_to_buffer(void *context, void *block, size_t size) {
    (void)context, (void)block, (void)size;
    return NULL;
}

bool record_read(RecordReader *reader, Cursor *cursor, List *record, Error *error) {
    LedgeMessage found;
    LedgeFramer framer = {.max_bytes = cursor->left,
                          .handle = stop_at_first,
                          .resize = refuse_to_buffer,
                          .context = &found};
    if (cursor->failed ||
        ledge_framer_feed(&framer, cursor->at, cursor->left) != LEDGE_FRAMING_STOPPED)
        return error_set(error, ERROR_DAMAGED, "a record is cut short or malformed");

    if (reader->zone)
        msgpack_zone_clear(reader->zone);
    else
        reader->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    reader->charge.heap = reader->heap;
    output_rewind(&reader->charge, 0); // clears an earlier failure
    Bytes bytes = cursor_take(cursor, found.size);
    Value value;
    if (!reader->zone || !output_reserve(&reader->charge, found.value_count * sizeof(Value)) ||
        msgpack_unpack(bytes.start, bytes.size, NULL, reader->zone, &value) !=
            MSGPACK_UNPACK_SUCCESS)
        return error_out_of_memory(error);
    assert(value.type == MSGPACK_OBJECT_ARRAY && value.via.array.size >= 3); // the framer checks
    *record = (List){value.via.array.ptr, value.via.array.size};
    return true;
}

void record_reader_free(RecordReader *reader) {
    msgpack_zone_free(reader->zone);
    reader->zone = NULL;
    output_free(&reader->charge);
}

bool error_mark_damaged(Error *error) {
    if (!error_is_out_of_memory(error))
        error->code = ERROR_DAMAGED;
    return false;
}
