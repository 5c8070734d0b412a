// JSON is read wholly within the counted heap, and a refusal at any point leaks nothing.
#include "rpc/json/json.h"
#include "rpc/json/json_reader.h"
#include "support/check.h"

// Fails each allocation in turn. Returns the outcome once none fails.
static ErrorCode read_with_every_failure(Bytes json) {
    for (size_t failing = 1;; failing++) {
        Heap heap = {.failing_allocation = failing};
        Output out = {.heap = &heap};
        Error error = {0};
        bool read = json_to_msgpack(json, &out, &error);
        output_free(&out);
        assert_int_equal(heap.used_bytes, 0);
        if (heap.allocations < failing) {
            assert_true(failing > 8); // the parser's own blocks are among them
            return read ? ERROR_NONE : error.code;
        }
        assert_false(read);
        assert_true(error_is_out_of_memory(&error));
    }
}

TEST(any_allocation_may_fail) {
    Heap heap = {0};
    Output json = {.heap = &heap};
    output_format(&json, "[{\"$base64\":\"AA\"},\"\\n%5000s\",\"\\n%9000s\"]", "a", "b");
    assert_int_equal(read_with_every_failure(output_bytes(&json)), ERROR_NONE);
    output_format(&json, "]");
    assert_int_equal(read_with_every_failure(output_bytes(&json)), ERROR_INVALID);
    output_free(&json);
}

// The parser would scan it again from its start with every piece.
TEST(an_unfinished_string_is_kept_from_the_parser) {
    Heap heap = {0};
    Output out = {.heap = &heap};
    JsonReader reader = {.out = &out};
    Error error;
    assert_true(json_reader_feed(&reader, bytes_of("[1,\"a,\\"), &error));
    assert_true(json_reader_feed(&reader, bytes_of("\",b,"), &error));
    assert_int_equal(reader.parsed, strlen("[1,"));
    assert_true(json_reader_feed(&reader, bytes_of("\"]"), &error));
    assert_true(json_reader_finish(&reader, &error));
    assert_memory_equal(out.bytes,
                        "\x92\x01\xa6"
                        "a,\",b,",
                        9);
    json_reader_free(&reader);
    output_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(an_unfinished_string_is_kept_from_the_parser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
