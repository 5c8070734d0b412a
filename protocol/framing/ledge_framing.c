#include "ledge_framing.h"

#include <stdlib.h>
#include <string.h>

// What a value's first byte says about the bytes after it.
typedef struct Format {
    uint8_t count_bytes;    // a big-endian count comes first
    uint8_t fixed_bytes;    // then these
    uint8_t values_a_count; // 1 in an array, 2 in a map, and 0 where the count is of bytes
    uint8_t count;          // the count, if the first byte holds it
} Format;

enum {
    FIRST_TABLED = 0xc0,
    NEVER_USED = 0xc1,
};

static Format format_of(uint8_t first) {
    static const Format tabled[32] = {
        {0, 0, 0, 0}, {0, 0, 0, 0},  {0, 0, 0, 0}, {0, 0, 0, 0}, // nil, never used, false, true
        {1, 0, 0, 0}, {2, 0, 0, 0},  {4, 0, 0, 0},               // bin
        {1, 1, 0, 0}, {2, 1, 0, 0},  {4, 1, 0, 0},               // ext
        {0, 4, 0, 0}, {0, 8, 0, 0},                              // float
        {0, 1, 0, 0}, {0, 2, 0, 0},  {0, 4, 0, 0}, {0, 8, 0, 0}, // uint
        {0, 1, 0, 0}, {0, 2, 0, 0},  {0, 4, 0, 0}, {0, 8, 0, 0}, // int
        {0, 2, 0, 0}, {0, 3, 0, 0},  {0, 5, 0, 0},               // fixext 1, 2 and 4
        {0, 9, 0, 0}, {0, 17, 0, 0},                             // fixext 8 and 16
        {1, 0, 0, 0}, {2, 0, 0, 0},  {4, 0, 0, 0},               // str
        {2, 0, 1, 0}, {4, 0, 1, 0},                              // array
        {2, 0, 2, 0}, {4, 0, 2, 0},                              // map
    };
    if (first < 0x80 || first >= 0xe0)
        return (Format){0};
    if (first < 0x90)
        return (Format){.values_a_count = 2, .count = first & 0x0f};
    if (first < 0xa0)
        return (Format){.values_a_count = 1, .count = first & 0x0f};
    if (first < FIRST_TABLED)
        return (Format){.count = first & 0x1f};
    return tabled[first - FIRST_TABLED];
}

static LedgeFramingStatus take_value(LedgeFramer *framer, Format format, uint64_t count) {
    if (framer->value_count == 0 && count != 3 && count != 4)
        return LEDGE_FRAMING_MALFORMED;
    framer->owed -= framer->value_count > 0;
    framer->value_count++;
    framer->scanned += 1U + format.count_bytes + format.fixed_bytes;
    if (format.values_a_count == 0) {
        framer->scanned += count;
    } else if (framer->depth == LEDGE_MAX_DEPTH) {
        return LEDGE_FRAMING_TOO_DEEP;
    } else {
        framer->owed_outside[framer->depth++] = framer->owed;
        framer->owed += count * format.values_a_count;
    }
    while (framer->depth > 0 && framer->owed == framer->owed_outside[framer->depth - 1])
        framer->depth--;
    // Every value still owed takes a byte at least.
    return framer->scanned + framer->owed > framer->max_bytes ? LEDGE_FRAMING_TOO_LARGE
                                                              : LEDGE_FRAMING_OK;
}

static bool has_every_header(const LedgeFramer *framer) {
    return framer->value_count > 0 && framer->owed == 0;
}

// Goes on through the headers of the message that starts at `bytes`.
static LedgeFramingStatus scan(LedgeFramer *framer, const uint8_t *bytes, size_t size) {
    while (framer->scanned < size && !has_every_header(framer)) {
        const uint8_t *header = bytes + framer->scanned;
        Format format = format_of(*header);
        if (*header == NEVER_USED || (framer->value_count == 0 && format.values_a_count != 1))
            return LEDGE_FRAMING_MALFORMED;
        if (framer->scanned + format.count_bytes >= size)
            break;
        uint64_t count = format.count;
        for (size_t i = 1; i <= format.count_bytes; i++)
            count = count << 8 | header[i];
        // A count too large for any message says so, even in the message's own array.
        if (count > framer->max_bytes)
            return LEDGE_FRAMING_TOO_LARGE;
        LedgeFramingStatus status = take_value(framer, format, count);
        if (status != LEDGE_FRAMING_OK)
            return status;
    }
    return LEDGE_FRAMING_OK;
}

static void *resize_held(LedgeFramer *framer, size_t size) {
    if (framer->resize)
        return framer->resize(framer->context, framer->held, size);
    if (size > 0)
        return realloc(framer->held, size);
    free(framer->held);
    return NULL;
}

// Grows with the bytes that have come, never with those that a header promises.
static bool hold(LedgeFramer *framer, const uint8_t *bytes, size_t size) {
    size_t wanted = framer->held_size + size;
    if (wanted > framer->held_capacity) {
        size_t capacity = wanted + framer->held_size / 2;
        uint8_t *grown = resize_held(framer, capacity);
        if (!grown)
            return false;
        framer->held = grown;
        framer->held_capacity = capacity;
    }
    memcpy(framer->held + framer->held_size, bytes, size);
    framer->held_size = wanted;
    return true;
}

// Takes bytes up to the end of one message, or all of them, and counts them in `used`.
static LedgeFramingStatus feed_one(LedgeFramer *framer, const uint8_t *bytes, size_t size,
                                   size_t *used) {
    size_t earlier = framer->held_size;
    if (earlier > 0 && !hold(framer, bytes, size))
        return LEDGE_FRAMING_NO_MEMORY;
    const uint8_t *start = earlier > 0 ? framer->held : bytes;
    LedgeFramingStatus status = scan(framer, start, earlier + size);
    if (status != LEDGE_FRAMING_OK)
        return status;
    if (!has_every_header(framer) || framer->scanned > earlier + size) {
        *used = size;
        return earlier > 0 || hold(framer, bytes, size) ? status : LEDGE_FRAMING_NO_MEMORY;
    }
    LedgeMessage message = {start, (size_t)framer->scanned, framer->value_count};
    *used = message.size - earlier;
    bool going_on = framer->handle(framer->context, &message);
    ledge_framer_reset(framer);
    return going_on ? LEDGE_FRAMING_OK : LEDGE_FRAMING_STOPPED;
}

LedgeFramingStatus ledge_framer_feed(LedgeFramer *framer, const void *bytes, size_t size) {
    LedgeFramingStatus status = LEDGE_FRAMING_OK;
    for (size_t at = 0, used = 0; at < size && status == LEDGE_FRAMING_OK; at += used)
        status = feed_one(framer, (const uint8_t *)bytes + at, size - at, &used);
    return status;
}

bool ledge_framer_is_midway(const LedgeFramer *framer) {
    return framer->held_size > 0;
}

void ledge_framer_reset(LedgeFramer *framer) {
    if (framer->held)
        resize_held(framer, 0);
    framer->held = NULL;
    framer->held_size = framer->held_capacity = framer->value_count = framer->depth = 0;
    framer->scanned = framer->owed = 0;
}

const char *ledge_framing_status_text(LedgeFramingStatus status) {
    switch (status) {
    case LEDGE_FRAMING_OK:
        return "no error";
    case LEDGE_FRAMING_STOPPED:
        return "stopped by the handler";
    case LEDGE_FRAMING_MALFORMED:
        return "not a MessagePack-RPC message";
    case LEDGE_FRAMING_TOO_LARGE:
        return "too large";
    case LEDGE_FRAMING_TOO_DEEP:
        return "nested too deep";
    case LEDGE_FRAMING_NO_MEMORY:
        return "out of memory";
    }
    return "unknown status";
}
