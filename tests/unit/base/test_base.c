#include "base/error.h"
#include "base/map.h"
#include "base/sort.h"
#include "support/check.h"
#include "support/random.h"

TEST(a_heap_keeps_to_its_parents_limit) {
    Heap parent = {.limit_bytes = 1000};
    Heap child = {.parent = &parent};
    void *block = heap_alloc(&child, 600, 1);
    assert_non_null(block);
    assert_null(heap_alloc(&child, 600, 1));
    assert_null(heap_resize(&child, block, 2000, 1));
    assert_null(heap_alloc(&child, SIZE_MAX / 2, 4));
    heap_free(block);
    assert_int_equal(parent.used_bytes, 0);
    assert_int_equal(child.used_bytes, 0);
}

TEST(a_map_agrees_with_a_table) {
    Heap heap = {0};
    Random random = {.seed = 1};
    Map map = {0};
    uint32_t table[500];
    memset(table, 0xff, sizeof table);
    for (uint32_t i = 0; i < 50000; i++) {
        uint32_t key = 1 + random_below(&random, 499);
        assert_int_equal(map_get(&map, key), table[key]);
        table[key] = random_below(&random, 2) ? i : MAP_MISSING;
        assert_true(map_reserve(&heap, &map, map.count + 1));
        if (table[key] == MAP_MISSING)
            map_remove(&map, key);
        else
            map_put(&map, key, i);
    }
    map_free(&map);
}

TEST(sorting_is_stable) {
    Heap heap = {0};
    Random random = {.seed = 2};
    KeyedArray array = {0};
    KeyedArray spare = {0};
    for (uint32_t count = 1; count < 5000; count *= 3) {
        array.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            Keyed item = {.key = random_bits(&random) & 0xc00000f000000301U, .value = i};
            assert_true(array_push(&heap, &array, item));
        }
        assert_true(keyed_sort(&heap, &array, &spare));
        assert_int_equal(array.count, count);
        for (const Keyed *at = array.items + 1; at < array.items + count; at++)
            assert_true(at[-1].key < at->key ||
                        (at[-1].key == at->key && at[-1].value < at->value));
    }
    array_free(&array);
    array_free(&spare);
}

TEST(a_long_message_is_cut_between_characters) {
    Error error;
    error_write(&error, ERROR_INVALID, "x");
    for (int i = 0; i < 200; i++)
        error_prepend(&error, "\xe2\x82\xac");
    assert_int_equal(strlen(error.message) % 3, 0);
    assert_int_equal(error.code, ERROR_INVALID);
}

__attribute__((noinline)) static bool draws_twice_the_same(Random *random) {
    uint64_t first = random_bits(random);
    return random_bits(random) == first;
}

TEST(a_hash_sees_what_was_just_written) {
    static volatile uint64_t seed = 1;
    assert_false(draws_twice_the_same(&(Random){.seed = seed}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heap_keeps_to_its_parents_limit),
        cmocka_unit_test(a_map_agrees_with_a_table),
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(a_hash_sees_what_was_just_written),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
