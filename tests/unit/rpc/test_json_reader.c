// JSON is read wholly within the counted heap, and a refusal at any point leaks nothing.
#include "rpc/json/json.h"
#include "support/check.h"

// Fails each allocation in turn. Returns the outcome once none fails.
static ErrorCode read_with_every_failure(Bytes json) {
    for (size_t failing = 1;; failing++) {
        Heap heap = {.failing_allocation = failing};
        Document document;
        Error error = {0};
        bool read = document_from_json(&document, json, &heap, &error);
        document_free(&document);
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

TEST(a_text_must_be_one_whole_value) {
    const char *texts[] = {"", " ", "[1,", "\"a", "[1] \"a", "1 \"", "[1] 2"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Heap heap = {0};
        Document document;
        Error error;
        assert_false(document_from_json(&document, bytes_of(texts[i]), &heap, &error));
        assert_int_equal(error.code, ERROR_INVALID);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_text_must_be_one_whole_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
