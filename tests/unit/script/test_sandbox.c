// Where the sandbox differs from stock Lua on purpose.
#include "script/load.h"

#include <pthread.h>
#include <stdio.h>

TEST(keys_come_in_order) {
    const char *table =
        "local t, seen = {b = 1, a = 1, [''] = 1, ab = 1, [2] = 1, [-1] = 1, [1.5] = 1,"
        "[true] = 1, [false] = 1, ['\\xe9'] = 1, [2^63] = 1, [math.maxinteger] = 1}, ''";
    const char *loops[] = {"pairs(t)", "next, t"};
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        char body[400];
        snprintf(body, sizeof body,
                 "%s for k in %s do seen = seen .. tostring(k) .. ' ' end print(seen)", table,
                 loops[i]);
        assert_prints(body,
                      "false true -1 1.5 2 9223372036854775807 9.2233720368548e+18  a ab b ? ");
    }
    assert_prints("local t, n = {1, 2, 3}, 0 for k in pairs(t) do t[2] = nil t[k + 9] = 1 n = n + "
                  "k end print(n)",
                  "4");
    assert_fails("pairs({[{}] = 1})", ERROR_INVALID, "have an order");
}

TEST(a_length_depends_only_on_contents) {
    assert_prints("local a, b = {1, 2, nil, nil, 5}, {} b[5], b[2], b[1] = 5, 2, 1 print(#a, #b)",
                  "2\t2");
}

TEST(sorting_is_stable_and_survives_any_comparison) {
    assert_prints(
        "local t = {} for i = 1, 12 do t[i] = i end "
        "table.sort(t, function(a, b) return a % 3 < b % 3 end) print(table.concat(t, ' '))",
        "3 6 9 12 1 4 7 10 2 5 8 11");
    assert_prints("local t = {1, 2, 3, 4, 5} table.sort(t, function() t[1] = nil return true end) "
                  "print(table.concat(t))",
                  "54321");
}

TEST(text_shows_no_address_and_no_sign_of_nan) {
    assert_prints(
        "print({}, print, 0 / 0, -(0 / 0) .. '', ('%s %f %5g'):format({}, 0 / 0, -(0 / 0)))",
        "table\tfunction\tnan\tnan\ttable nan   nan");
    assert_fails("string.format('%p', {})", ERROR_INVALID, "invalid conversion");
}

TEST(strings_are_no_numbers_and_have_no_patterns) {
    assert_fails("local _ = '9' + 1", ERROR_INVALID, "arithmetic on a string");
    assert_fails("local _ = '9' ^ 2", ERROR_INVALID, "arithmetic on a string");
    assert_fails("local _ = true ^ 2", ERROR_INVALID, "arithmetic on a boolean");
    assert_fails("local _ = 3 ^ true", ERROR_INVALID, "arithmetic on a boolean");
    assert_fails("string.find('a', '%a')", ERROR_INVALID, "no patterns");
    assert_prints("print(table.concat(('a, b, , c'):split(', '), '|'), #(''):split(','))",
                  "a|b||c\t1");
}

TEST(joining_works_wherever_the_stack_has_to_grow) {
    assert_prints("local function deep(n) if n == 0 then return 'a' .. n .. 2 ^ n end return "
                  "(deep(n - 1)) end "
                  "for n = 0, 300 do assert(deep(n) == 'a01.0') end print('1' .. 2 .. '3')",
                  "123");
    assert_fails("local _ = 'a' .. true", ERROR_INVALID, "concatenate a boolean");
    assert_fails("local _ = nil .. 'a'", ERROR_INVALID, "concatenate a nil");
    assert_fails("local _ = 1 .. {} .. 2", ERROR_INVALID, "concatenate a table");
}

TEST(a_file_may_have_a_byte_order_mark_and_a_first_line_for_the_shell) {
    assert_fails("\xef\xbb\xbf#!/usr/bin/lua\r\nlocal x\r\nerror('here')", ERROR_INVALID,
                 "script:3: here");
}

TEST(bytecode_and_the_environment_are_refused) {
    assert_fails("\x1bLua", ERROR_INVALID, "binary chunk");
    assert_fails("\nlocal _ENV <const> = 0", ERROR_INVALID, "script:2: _ENV");
    assert_prints("local my_ENV = '_ENV' print(my_ENV) -- _ENV", "_ENV");
}

TEST(an_error_names_its_line_and_its_callers) {
    assert_fails("local function check(x)\n assert(x, 'too hard')\nend\n"
                 "local function aim()\n check()\nend\naim()",
                 ERROR_INVALID, "script:2: too hard (in check, from line 5 in aim, from line 7)");
    assert_fails("local function f() error('blame', 2) end\nf()", ERROR_INVALID, "script:2: blame");
    assert_fails("\nerror({})", ERROR_INVALID, "script:2: table");
    assert_fails("error('\\xff\\0' .. ('\xc3\xa9'):rep(999))", ERROR_INVALID,
                 "script:1: ??\xc3\xa9");
    assert_fails("\nlocal x = 1 #2", ERROR_INVALID, "script:2: unexpected symbol near '#'");
}

TEST(whatever_is_endless_or_huge_runs_out) {
    static const char *const BODIES[] = {
        "while true do end",
        "::again:: goto again",
        "local function f() return f() end f()",
        "local function f() f() end f()",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t = {t} end",
        "local t = {} for i = 1, math.huge do t[i] = i end",
        "string.rep('x', math.maxinteger, 'y')",
        "table.move({}, 1, math.maxinteger - 1, 2)",
        "table.unpack({}, math.mininteger, math.maxinteger)",
        "local s = ('x'):rep(2e5) table.concat({s, s})",
        "local s = ('x'):rep(2e5) string.format('%s%s', s, s)",
        "local s = ('x'):rep(2e5) s:find(('x'):rep(1e5) .. 'y', 1, true)",
        "local t = {} for i = 0, 40 do t[1 << i] = i end table.insert(t, 1, 1)",
        "local t = {} for i = 1, 3000 do t[i] = i end for _ in next, t do end",
        "while true do print() end",
    };
    for (size_t i = 0; i < COUNT_OF(BODIES); i++)
        assert_fails(BODIES[i], ERROR_LIMIT, "script");
    assert_fails("\n\nwhile true do end", ERROR_LIMIT, "script:3: ran out");
    assert_prints("print(string.rep('', math.maxinteger), 1)", "\t1");
}

static int64_t clock_reads, slow_reads;

// The first `slow_reads` gaps between readings are a second long.
static int64_t fake_cpu_ns(void) {
    clock_reads++;
    return 1 + (clock_reads - 1 < slow_reads ? clock_reads - 1 : slow_reads) * 1000000000;
}

static bool loop_succeeds(const char *body, int64_t slow) {
    clock_reads = 0;
    slow_reads = slow;
    Loaded loaded = load_body(body, fake_cpu_ns);
    output_free(&loaded.printed);
    assert_true(loaded.succeeded || loaded.error.out_of_work);
    return loaded.succeeded;
}

TEST(slow_instructions_run_out_but_one_stall_does_not) {
    assert_true(loop_succeeds("for i = 1, 1e5 do end", 1));
    assert_false(loop_succeeds("for i = 1, 1e5 do end", 2));
    assert_int_equal(clock_reads, 3);
    assert_true(loop_succeeds("for i = 1, 1e3 do end", 9));
    assert_int_equal(clock_reads, 0);
}

static void *nest_deeply(void *failures) {
    static const char *const LEVELS[] = {"(", "{", "function() return ", "- ", "f(", "1 .. "};
    static const char SORT[] = "local function f() table.sort({1, 2}, f) end f()";
    for (size_t i = 0; i <= COUNT_OF(LEVELS); i++) {
        Output body = {.heap = &(Heap){0}};
        output_format(&body, "%s", i < COUNT_OF(LEVELS) ? "x = " : SORT);
        for (int depth = 0; i < COUNT_OF(LEVELS) && depth < 999; depth++)
            output_format(&body, "%s", LEVELS[i]);
        Loaded loaded = load_body((const char *)body.bytes, NULL);
        *(int *)failures += !loaded.succeeded;
        output_free(&loaded.printed);
        output_free(&body);
    }
    return NULL;
}

TEST(the_deepest_nesting_fits_a_small_stack) {
    enum {
        STACK_BYTES = 128 << 10
    };
    int failures = 0;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &attributes, nest_deeply, &failures), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_int_equal(failures, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_come_in_order),
        cmocka_unit_test(a_length_depends_only_on_contents),
        cmocka_unit_test(sorting_is_stable_and_survives_any_comparison),
        cmocka_unit_test(text_shows_no_address_and_no_sign_of_nan),
        cmocka_unit_test(strings_are_no_numbers_and_have_no_patterns),
        cmocka_unit_test(joining_works_wherever_the_stack_has_to_grow),
        cmocka_unit_test(a_file_may_have_a_byte_order_mark_and_a_first_line_for_the_shell),
        cmocka_unit_test(bytecode_and_the_environment_are_refused),
        cmocka_unit_test(an_error_names_its_line_and_its_callers),
        cmocka_unit_test(whatever_is_endless_or_huge_runs_out),
        cmocka_unit_test(slow_instructions_run_out_but_one_stall_does_not),
        cmocka_unit_test(the_deepest_nesting_fits_a_small_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
