// libledge. The input is what a game sends, in pieces, with a frame's time between them.
#include "fuzz.h"

#include "embed/ledge.h"
#include "ledge_framing.h"

enum {
    FRAME_NS = 20 * NS_PER_MS,
    MAX_FRAMES = 8,
    MAX_TICKS = 30,
};

// The library does all that it is asked, so a long step would pass for a hang.
static bool asks_for_many(const uint8_t *data, size_t size, const char *key) {
    const uint8_t *end = data + size;
    for (const uint8_t *at = data; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
        at += strlen(key);
        if (at<end && * at> MAX_TICKS)
            return true;
    }
    return false;
}

static bool count_message(void *count, const LedgeMessage *message __attribute__((unused))) {
    ++*(size_t *)count;
    return true;
}

static void check_output(LedgeEngine *engine) {
    const void *message;
    size_t size;
    for (LedgeReceipt got; (got = ledge_receive(engine, &message, &size)) != LEDGE_NOTHING;) {
        size_t count = 0;
        LedgeFramer framer = {.max_bytes = SIZE_MAX, .handle = count_message, .context = &count};
        if (got == LEDGE_HUNG_UP)
            continue;
        assert(ledge_framer_feed(&framer, message, size) == LEDGE_FRAMING_OK);
        assert(count == 1 && !ledge_framer_is_midway(&framer));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (asks_for_many(data, size, "ticks") || asks_for_many(data, size, "until"))
        return 0;
    LedgeEngine *engine = ledge_open(size % 4 == 0 ? 256 << 10 : FUZZ_MEMORY_BYTES);
    assert(engine);
    size_t piece = piece_bytes(size);
    for (size_t at = 0; at < size; at += piece) {
        ledge_send(engine, data + at, piece < size - at ? piece : size - at);
        ledge_set_time(engine, (int64_t)(MAX_FRAMES * at / size) * FRAME_NS);
        // Some inputs end with their output unread.
        if (size % 3 != 0)
            check_output(engine);
    }
    ledge_close(engine);
    return 0;
}
