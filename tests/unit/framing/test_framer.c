#include "ledge_framing.h"
#include "support/check.h"

#include <string.h>

typedef struct Seen {
    size_t messages, bytes, values;
} Seen;

static bool count_message(void *context, const LedgeMessage *message) {
    Seen *seen = context;
    assert_int_equal(message->bytes[0] & 0xf0, 0x90);
    seen->messages++;
    seen->bytes += message->size;
    seen->values += message->value_count;
    return true;
}

static LedgeFramingStatus feed(const void *bytes, size_t size, size_t piece, Seen *seen) {
    LedgeFramer framer = {.max_bytes = 100, .handle = count_message, .context = seen};
    LedgeFramingStatus status = LEDGE_FRAMING_OK;
    for (size_t at = 0; at < size && status == LEDGE_FRAMING_OK; at += piece)
        status = ledge_framer_feed(&framer, (const char *)bytes + at,
                                   piece < size - at ? piece : size - at);
    ledge_framer_reset(&framer);
    return status;
}

#define STATUS_OF(literal) feed(literal, sizeof(literal) - 1, 1, &(Seen){0})

TEST(finds_the_same_messages_however_the_bytes_are_split) {
    static const char stream[] = "\x94\x00\xcd\x01\x02\xa2hi\x91\x82\xa1x\xcb"
                                 "12345678\xc4\x01y\xdc\x00\x02\xc0\x80"
                                 "\x93\x02\xd9\x01z\xc7\x02\x05.."
                                 "\x93\xff\xd8\x01"
                                 "0123456789abcdef\x90";
    for (size_t piece = 1; piece < sizeof stream; piece++) {
        Seen seen = {0};
        assert_int_equal(feed(stream, sizeof stream - 1, piece, &seen), LEDGE_FRAMING_OK);
        assert_int_equal(seen.messages, 3);
        assert_int_equal(seen.bytes, sizeof stream - 1);
        assert_int_equal(seen.values, 12 + 4 + 4);
    }
}

TEST(refuses_other_bytes_at_once) {
    assert_int_equal(STATUS_OF("G"), LEDGE_FRAMING_MALFORMED);
    assert_int_equal(STATUS_OF("\x83"), LEDGE_FRAMING_MALFORMED);
    assert_int_equal(STATUS_OF("\x92"), LEDGE_FRAMING_MALFORMED);
    assert_int_equal(STATUS_OF("\x94\xc1"), LEDGE_FRAMING_MALFORMED);
}

TEST(refuses_a_promise_of_too_much_before_it_comes) {
    assert_int_equal(STATUS_OF("\x93\x02\x00\xc4\x5f"), LEDGE_FRAMING_OK);
    assert_int_equal(STATUS_OF("\x93\x02\x00\xc4\x60"), LEDGE_FRAMING_TOO_LARGE);
    assert_int_equal(STATUS_OF("\x93\xdd\xff\xff\xff\xff"), LEDGE_FRAMING_TOO_LARGE);
    assert_int_equal(STATUS_OF("\x93\xdc\x00\x30\xde\x00\x20"), LEDGE_FRAMING_TOO_LARGE);
}

TEST(counts_the_depth_of_last_items_too) {
    uint8_t bytes[LEDGE_MAX_DEPTH + 3] = {0x93, 0x02, 0x00};
    memset(bytes + 3, 0x91, LEDGE_MAX_DEPTH);
    assert_int_equal(feed(bytes, sizeof bytes - 1, 1, &(Seen){0}), LEDGE_FRAMING_OK);
    assert_int_equal(feed(bytes, sizeof bytes, 1, &(Seen){0}), LEDGE_FRAMING_TOO_DEEP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_same_messages_however_the_bytes_are_split),
        cmocka_unit_test(refuses_other_bytes_at_once),
        cmocka_unit_test(refuses_a_promise_of_too_much_before_it_comes),
        cmocka_unit_test(counts_the_depth_of_last_items_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
