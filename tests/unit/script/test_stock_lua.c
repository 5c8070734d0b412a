// Seeded programs must print the same, and fail on the same line, in the sandbox and in stock Lua.
#include "script/load.h"
#include "support/random.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>

enum {
    PROGRAMS = 1500,
    LIBRARY_CALLS = 6000,
};

static Heap heap;

#define ONE_OF(random, ...)                                                                        \
    ((const char *const[]){__VA_ARGS__}[random_below(                                              \
        random, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))])

// `tame` keeps NaN, whose sign stock Lua prints, out of strings. `note` shows the order of
// evaluation. `..` gets no bad operands, since the sandbox refuses each before evaluating the next.
static const char PRELUDE[] =
    "local t, s, n, nested = {4, 5, 6}, 'abcd', 2, {{1, 2}, x = {{}}}\n"
    "local function tame(x) return x ~= x and 0 or x end\n"
    "local function number(x) return tame(tonumber(x) or 0) end\n"
    "local function note(x) print('note', #t .. 2 ^ 2) n = 3 - n return x end\n"
    "local function show(...) local all = table.pack(...) for i = 1, all.n do local x = all[i]\n"
    "  print(type(x) == 'table' and table.concat(x, ',') or tame(x)) end print(all.n) end\n";

static int print_in_stock_lua(lua_State *lua) {
    Output *printed = lua_touserdata(lua, lua_upvalueindex(1));
    for (int i = 1, count = lua_gettop(lua); i <= count; i++)
        output_format(printed, "%s%s", i > 1 ? "\t" : "", luaL_tolstring(lua, i, NULL));
    output_raw(printed, "\n", 1);
    return 0;
}

// 0 if it succeeds, -1 if it fails with no line, and otherwise the line.
static long run_in_stock_lua(const char *body, Output *printed) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_pushlightuserdata(lua, printed);
    lua_pushcclosure(lua, print_in_stock_lua, 1);
    lua_setglobal(lua, "print");
    long line = 0;
    if (luaL_loadbuffer(lua, body, strlen(body), "=") || lua_pcall(lua, 0, 0, 0))
        line = lua_tostring(lua, -1)[0] == ':' ? strtol(lua_tostring(lua, -1) + 1, NULL, 10) : -1;
    lua_close(lua);
    output_raw(printed, "", 1);
    return line;
}

// Frees the program, and returns whether it succeeded.
static bool compare(Output *program) {
    output_raw(program, "", 1);
    const char *body = (const char *)program->bytes;
    Output expected = {.heap = &heap};
    long expected_line = run_in_stock_lua(body, &expected);
    Loaded loaded = load_body(body, NULL);
    long line = loaded.succeeded ? 0 : strtol(loaded.error.message + strlen("script:"), NULL, 10);
    if ((expected_line < 0 ? loaded.succeeded : line != expected_line) ||
        !bytes_same(output_bytes(&expected), output_bytes(&loaded.printed)))
        fail_msg("%s\nstock Lua stops at line %ld, and prints:\n%s\nthe sandbox says \"%s\", and "
                 "prints:\n%s",
                 body + strlen(PRELUDE), expected_line, expected.bytes, loaded.error.message,
                 loaded.printed.bytes);
    output_free(&expected);
    output_free(&loaded.printed);
    output_free(program);
    return loaded.succeeded;
}

typedef struct Writer {
    Output out;
    Random random;
    int depth;
} Writer;

#define PUT_ONE_OF(writer, ...) put(writer, ONE_OF(&(writer)->random, __VA_ARGS__))

// Tokens mostly touch, which now and then makes another token, or a syntax error.
static void put(Writer *writer, const char *token) {
    const char *gap = random_below(&writer->random, 3) > 0
                          ? ""
                          : ONE_OF(&writer->random, " ", " ", "\n", "\r\n", " -- # ^ .. ' [[\n",
                                   " --[[ # \n ^ \" ]]", " --[=[ ]] .. ]==] ]=]", " --[= ^\n");
    output_format(&writer->out, "%s%s", token, gap);
}

static bool chance(Writer *writer, uint32_t one_in) {
    return random_below(&writer->random, one_in) == 0;
}

static void put_arithmetic(Writer *writer);
static void put_concatenation(Writer *writer);

static void put_wrapped(Writer *writer, const char *opening, void (*put_inside)(Writer *)) {
    writer->depth++;
    put(writer, opening);
    put_inside(writer);
    put(writer, ")");
    writer->depth--;
}

static void put_string(Writer *writer) {
    PUT_ONE_OF(writer, "s ", "'#^..'", "\"\\\"#\"", "'\\\\'", "'\\'^'", "[[..]]", "[=[]]#]=]",
               "'--'", "'a\\z\n  ^'", "'\\\n#'", "[[\n'^]]", "\"[[\"", "s:sub(#t)");
}

static void put_operand(Writer *writer) {
    while (chance(writer, 5))
        put(writer, "- ");
    if (writer->depth < 3 && chance(writer, 4)) {
        if (chance(writer, 3))
            put_wrapped(writer, "#note(''..", put_concatenation);
        else
            put_wrapped(writer, chance(writer, 2) ? "(" : "note(", put_arithmetic);
    } else if (chance(writer, 8)) {
        put(writer, "#");
        put_string(writer);
    } else if (chance(writer, 150)) {
        PUT_ONE_OF(writer, "nil ", "true ", "false ", "t ", "#1 ", "#nil ", "#true ", "#t^2",
                   "1..2");
    } else {
        PUT_ONE_OF(writer, "1", "2", "3", "0", ".5", "2.", "0x2", "0x.8p1", "4e-0", "25E-2", "n ",
                   "t[#t]", "select('#', ...)");
    }
}

// With no parentheses, so that precedence decides. A length is never raised to a power, which is
// an error.
static void put_arithmetic(Writer *writer) {
    for (bool is_first = true; is_first || chance(writer, 2); is_first = false) {
        if (!is_first)
            PUT_ONE_OF(writer, "+", "- ", "*", "/", "*", "+");
        while (chance(writer, 3)) {
            PUT_ONE_OF(writer, "2", "- 2", "4.", ".5", "n");
            put(writer, "^");
        }
        if (chance(writer, 4))
            PUT_ONE_OF(writer, "#t ", "#s ", "#nested[1]", "#nested.x ", "#{1, 2}", "-#t ");
        else
            put_operand(writer);
        if (chance(writer, 8))
            PUT_ONE_OF(writer, "*(n)^2", "*n^ 2", "*n^2 ^2", "*n^2\n^.5", "*n^2--[[]]^2", "*n^2.5",
                       "*n^20", "*n^2e0");
    }
}

static void put_concatenation(Writer *writer) {
    for (bool is_first = true; is_first || !chance(writer, 3); is_first = false) {
        if (!is_first)
            put(writer, "..");
        if (chance(writer, 2))
            put_string(writer);
        else if (chance(writer, 2))
            PUT_ONE_OF(writer, " 1 ", "#t+1 ", " 2^-1 ", "-n ", "n//1.0 ", "~#s ");
        else
            put_wrapped(writer, "number(", put_arithmetic);
    }
}

static void put_statement(Writer *writer) {
    put(writer, "show(");
    if (chance(writer, 2)) {
        put_arithmetic(writer);
        if (chance(writer, 3)) {
            PUT_ONE_OF(writer, "<", "==", ">=", " and ", " or not ", ",");
            put_arithmetic(writer);
        }
    } else {
        put_concatenation(writer);
        if (chance(writer, 3)) {
            PUT_ONE_OF(writer, "<", "~=", " and ");
            put_concatenation(writer);
        }
    }
    put(writer, ")");
}

TEST(rewritten_operators_keep_their_meaning_and_lines) {
    int succeeded = 0;
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        Writer writer = {.out.heap = &heap, .random.seed = seed};
        put(&writer, PRELUDE);
        for (int i = 0; i < 4; i++)
            put_statement(&writer);
        succeeded += compare(&writer.out);
    }
    assert_in_range(succeeded, PROGRAMS / 2, PROGRAMS * 19 / 20);
}

// In a pattern, each of the letters I, N, S, T and F stands for an argument of one kind.
static const char *argument(Random *random, char letter) {
    switch (letter) {
    case 'I':
        return ONE_OF(random, "0", "1", "2", "3", "4", "7", "-1", "-2", "-9", "2.0", "1.5", "nil");
    case 'N':
        return ONE_OF(random, "0", "3", "-7", "0.5", "-0.0", "-2.5", "1e15", "-1e100", "1/0", "0.1",
                      "math.mininteger", "math.maxinteger", "-1", "65", "true");
    case 'S':
        return ONE_OF(random, "''", "'a'", "'ab'", "'Hello, ab!'", "12", "-1.5", "' 0x1F '", "'7z'",
                      "'1e2'", "'-11'", "'a.b'", "{}");
    case 'T':
        return ONE_OF(random, "{}", "{1}", "{3, 1, 2}", "{'b', 'a', 'ab', ''}",
                      "{2.5, 1, -7, 4, 0}", "{1, 'a'}");
    case 'F':
        return ONE_OF(random, "'%d'", "'%5.3d|'", "'%-+6i|'", "'%#x %%'", "'%04X'", "'%o'",
                      "'%.2f'", "'% 12.3e'", "'%G'", "'%-8g|'", "'%#.0f'", "'%s'", "'%6.2s|'",
                      "'%-6s|'", "'%d %d'", "'%y'", "'%'", "'%123d'");
    default:
        return NULL;
    }
}

TEST(the_library_gives_what_stock_luas_does) {
    static const char *const PATTERNS[] = {
        "show(string.sub(S, I, I))",
        "show(string.byte(S, I, I))",
        "show(string.rep(S, I, S))",
        "show(string.find(S, S, I, true))",
        "show(string.upper(S), string.lower(S), string.reverse(S), string.len(S))",
        "show(string.char(65, 97), string.format(F, N))",
        "show(tonumber(S), tonumber(N), tonumber(S, 16), tonumber('-11', I))",
        "show(tostring(N), type(S))",
        "show(select(I, 'a', 'b', 'c'))",
        "show(assert(I, 'm', N))",
        "show(math.floor(N), math.ceil(N), math.abs(N), math.sqrt(N))",
        "show(math.fmod(N, N))",
        "local whole, rest = math.modf(N) show(whole + 0.0 == 0 or whole + 0.0, rest)",
        "show(math.max(N + 0, N + 0, 1), math.min(N + 0, N + 0), math.ult(N, N))",
        "show(math.tointeger(N + 0), math.type(N), math.deg(N), math.rad(N))",
        "local l = T table.insert(l, I, 9) table.insert(l, 8) show(l)",
        "local l = T show(table.remove(l, I)) show(l)",
        "local l = T table.sort(l) show(l)",
        "local l = T table.sort(l, function(a, b) return a > b end) show(l)",
        "local l = T show(table.unpack(table.move(l, I, I, I), -9, 12))",
        "show(table.unpack(table.move(T, I, I, I, T), -9, 12))",
        "show(table.concat(T, S, I, I))",
        "show(table.unpack(T, I, I))",
        "for i, v in ipairs(T) do show(i, v) end for k, v in pairs(T) do show(k, v) end",
    };
    Random random = {.seed = 18};
    int succeeded = 0;
    for (size_t i = 0; i < LIBRARY_CALLS; i++) {
        Output program = {.heap = &heap};
        output_format(&program, "%s", PRELUDE);
        for (const char *at = PATTERNS[i % COUNT_OF(PATTERNS)]; *at; at++) {
            const char *text = argument(&random, *at);
            output_raw(&program, text ? text : at, text ? strlen(text) : 1);
        }
        succeeded += compare(&program);
    }
    assert_in_range(succeeded, LIBRARY_CALLS / 2, LIBRARY_CALLS * 19 / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewritten_operators_keep_their_meaning_and_lines),
        cmocka_unit_test(the_library_gives_what_stock_luas_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
