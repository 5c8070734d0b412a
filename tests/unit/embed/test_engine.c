#include "embed/ledge.h"
#include "room/host.h"
#include "rpc/json/json.h"
#include "rpc/json/json_stream.h"
#include "support/check.h"

#include <fenv.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static const char SPRITES[] =
    "'sprites': [{'id': 1, 'shape': {'box': [20, 1]}, 'type': 'static'},"
    "{'id': 2, 'shape': {'box': [1, 1]}, 'pos': [0.1, 1.3], 'angle': 0.3, 'type': 'dynamic'},"
    "{'id': 3, 'shape': {'circle': 1}, 'pos': [0, 50], 'vel': [1e-310, 0]}]";

static Heap heap;
static Output heard = {.heap = &heap}; // as JSON, one message a line

// `pairs` is JSON with single quotes. The room is "a".
static Output request(const char *method, const char *pairs) {
    Output json = {.heap = &heap};
    Output message = {.heap = &heap};
    output_format(&json, "[0, 1, '%s', [{'room': 'a'%s%s}]]", method, *pairs ? ", " : "", pairs);
    for (size_t i = 0; i < json.size; i++)
        json.bytes[i] = json.bytes[i] == '\'' ? '"' : json.bytes[i];
    assert_true(json_read(&json, &message, &(Error){0}, &(Error){0}));
    output_free(&json);
    return message;
}

static const char *hear(LedgeEngine *engine) {
    output_rewind(&heard, 0);
    const void *message;
    size_t size;
    for (LedgeReceipt got; (got = ledge_receive(engine, &message, &size)) != LEDGE_NOTHING;) {
        if (got == LEDGE_MESSAGE)
            json_stream_write(&(JsonStream){.msgpack = {message, size}}, &heard, SIZE_MAX);
        output_format(&heard, "%s\n", got == LEDGE_HUNG_UP ? "hung up" : "");
    }
    output_raw(&heard, "", 1);
    return (const char *)heard.bytes;
}

static void send_request(LedgeEngine *engine, const char *method, const char *pairs) {
    Output message = request(method, pairs);
    ledge_send(engine, message.bytes, message.size);
    output_free(&message);
}

static const char *call(LedgeEngine *engine, const char *method, const char *pairs) {
    send_request(engine, method, pairs);
    return hear(engine);
}

static void assert_says(const char *text, const char *wanted) {
    if (!strstr(text, wanted))
        fail_msg("no %s in %s", wanted, text);
}

TEST(a_message_may_come_a_byte_at_a_time) {
    LedgeEngine *engine = ledge_open(0);
    Output message = request("room.create", "");
    ledge_send(engine, NULL, 0);
    for (size_t i = 0; i < message.size; i++) {
        assert_string_equal(hear(engine), "");
        ledge_send(engine, message.bytes + i, 1);
    }
    assert_says(hear(engine), "[1,1,null,{");
    ledge_send(engine, message.bytes, message.size - 1);
    output_free(&message);
    ledge_close(engine);
    ledge_close(NULL);
}

TEST(rooms_tick_only_as_they_are_told_the_time) {
    LedgeEngine *engine = ledge_open(0);
    assert_int_equal(ledge_deadline(engine), LEDGE_NEVER);
    call(engine, "room.create", "'rate': 50");
    for (int64_t tick = 1; tick <= 100; tick++) {
        assert_int_equal(ledge_deadline(engine), tick * 20 * NS_PER_MS);
        ledge_set_time(engine, ledge_deadline(engine));
    }
    ledge_set_time(engine, INT64_MIN);
    ledge_set_time(engine, ledge_deadline(engine) - 1);
    assert_says(call(engine, "clock.get", ""), "\"tick\":100,");
    ledge_set_time(engine, LEDGE_NEVER);
    assert_says(call(engine, "clock.pause", ""), "\"tick\":104,");
    assert_int_equal(ledge_deadline(engine), LEDGE_NEVER);
    ledge_close(engine);
}

TEST(bad_bytes_end_the_connection_and_leave_the_rooms) {
    static const char *const BAD[] = {"\xc1", "GET / HTTP/1.1\r\n\r\n", "\xdd\xff\xff\xff\xff",
                                      "\x93\x07\x07\x07", "\xc6\xff\xff\xff\xff"};
    LedgeEngine *engine = ledge_open(0);
    call(engine, "room.create", "'paused': true");
    call(engine, "clock.step", "'ticks': 7");
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        ledge_send(engine, BAD[i], strlen(BAD[i]));
        const char *text = hear(engine);
        assert_says(text, "[2,\"error\",[{\"method\":null,\"code\":");
        assert_says(text, "\nhung up\n");
        assert_says(call(engine, "clock.get", ""), "\"tick\":7,");
    }
    ledge_close(engine);
}

TEST(a_step_with_more_events_than_may_be_queued_loses_none) {
    LedgeEngine *engine = ledge_open(1 << 20);
    call(engine, "room.create", "'paused': true");
    call(engine, "sprite.set", "'sprites': [{'id': 1, 'shape': {'circle': 1}, 'vel': [1, 0]}]");
    call(engine, "subscribe", "'topic': 'sprites'");
    size_t lines = 0;
    for (const char *at = call(engine, "clock.step", "'ticks': 9000"); *at; at++)
        lines += *at == '\n';
    assert_int_equal(lines, 9000 + 1);
    send_request(engine, "clock.step", "'ticks': 9000");
    ledge_close(engine);
}

// Gives the last answer. ledge_close asserts that nothing has leaked.
static const char *play(LedgeEngine *engine) {
    call(engine, "room.create", "'gravity': [0, -10], 'paused': true, 'record': true");
    call(engine, "sprite.set", SPRITES);
    call(engine, "clock.step", "'ticks': 50");
    const char *answer = call(engine, "room.close", "");
    ledge_close(engine);
    return answer;
}

TEST(any_limit_on_memory_gives_an_answer_or_a_hang_up) {
    assert_null(ledge_open(1));
    size_t complete = 0;
    size_t refused = 0;
    for (size_t bytes = 256; bytes < 2 << 20; bytes += bytes / 16) {
        LedgeEngine *engine = ledge_open(bytes);
        if (!engine)
            continue;
        const char *answer = play(engine);
        assert_true(strstr(answer, "[1,1,") || strstr(answer, "hung up"));
        complete += strstr(answer, "\"tick\":50,") != NULL;
        refused += strstr(answer, "\"tick\":50,") == NULL;
    }
    assert_true(complete > 0 && refused > 0);
}

// Other processors have their own bits for this, and are tested on rounding alone.
static void flush_subnormals_and_trap(void) {
#ifdef __x86_64__
    const unsigned flush_to_zero_and_treat_as_zero = 0x8040;
    _mm_setcsr((_mm_getcsr() | flush_to_zero_and_treat_as_zero) & ~(unsigned)_MM_MASK_INEXACT);
#endif
}

TEST(the_hosts_float_mode_changes_no_result_and_is_kept) {
    char usual[sizeof "'hash':'0123456789abcdef'"];
    Output sprite_set = request("sprite.set", SPRITES);
    for (int is_odd = 0; is_odd < 2; is_odd++) {
        LedgeEngine *engine = ledge_open(0);
        call(engine, "room.create", "'gravity': [0, -10]");
        if (is_odd) {
            fesetround(FE_UPWARD);
            flush_subnormals_and_trap();
        }
        ledge_send(engine, sprite_set.bytes, sprite_set.size);
        for (int tick = 0; tick < 50; tick++)
            ledge_set_time(engine, ledge_deadline(engine));
        int rounding = fegetround();
        fesetenv(FE_DFL_ENV);
        assert_int_equal(rounding, is_odd ? FE_UPWARD : FE_TONEAREST);
        hear(engine);
        const char *hash = strstr(call(engine, "clock.get", ""), "\"hash\"");
        assert_non_null(hash);
        if (is_odd)
            assert_memory_equal(hash, usual, sizeof usual);
        memcpy(usual, hash, sizeof usual);
        ledge_close(engine);
    }
    output_free(&sprite_set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_may_come_a_byte_at_a_time),
        cmocka_unit_test(rooms_tick_only_as_they_are_told_the_time),
        cmocka_unit_test(bad_bytes_end_the_connection_and_leave_the_rooms),
        cmocka_unit_test(a_step_with_more_events_than_may_be_queued_loses_none),
        cmocka_unit_test(any_limit_on_memory_gives_an_answer_or_a_hang_up),
        cmocka_unit_test(the_hosts_float_mode_changes_no_result_and_is_kept),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    output_free(&heard);
    return failures;
}
