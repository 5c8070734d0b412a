// Cuts a byte stream into whole MessagePack-RPC messages, which carry no length prefix. It looks at
// each header once, however the bytes are split, and refuses a message as soon as a header promises
// more than the limits allow, so that a decoder never sees a count that the bytes do not back.
// It needs only the C standard library: copy both files into a client.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LEDGE_MAX_DEPTH = 32, // of arrays and maps, counting the message's own array
};

typedef enum LedgeFramingStatus {
    LEDGE_FRAMING_OK,
    LEDGE_FRAMING_STOPPED, // the handler returned false
    LEDGE_FRAMING_MALFORMED,
    LEDGE_FRAMING_TOO_LARGE,
    LEDGE_FRAMING_TOO_DEEP,
    LEDGE_FRAMING_NO_MEMORY,
} LedgeFramingStatus;

// One well-formed array of three or four items. The bytes last until the handler returns.
typedef struct LedgeMessage {
    const uint8_t *bytes;
    size_t size;
    size_t value_count; // at every depth, map keys included: what decoding it will cost
} LedgeMessage;

typedef bool LedgeMessageHandler(void *context, const LedgeMessage *message);

// Like realloc, except that a size of 0 frees the block.
typedef void *LedgeResize(void *context, void *block, size_t size);

// Zero it, then set the first four fields. `max_bytes` may change between messages.
typedef struct LedgeFramer {
    size_t max_bytes;
    LedgeMessageHandler *handle;
    LedgeResize *resize; // NULL for the C library's
    void *context;       // for both

    uint8_t *held; // the start of an unfinished message
    size_t held_size, held_capacity;
    uint64_t scanned; // where the next header starts, which may be beyond what has come
    uint64_t owed;    // values promised and not yet begun
    size_t value_count;
    size_t depth;
    uint64_t owed_outside[LEDGE_MAX_DEPTH]; // what `owed` falls to as each open container ends
} LedgeFramer;

// Hands over each message that these bytes complete. Any status but OK ends the stream.
LedgeFramingStatus ledge_framer_feed(LedgeFramer *framer, const void *bytes, size_t size);

// Whether a message has begun and not ended.
bool ledge_framer_is_midway(const LedgeFramer *framer);

// Frees what it holds, and readies it for a new stream.
void ledge_framer_reset(LedgeFramer *framer);

const char *ledge_framing_status_text(LedgeFramingStatus status);
