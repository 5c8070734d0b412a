// There are no patterns: matching one can take exponential time inside a single call.
#include "script/library/library.h"

#include <string.h>

enum {
    CALL_WORK = 8,
};

// Lua's positions count from 1, and negative ones from the end.
static lua_Integer position_in(Bytes text, lua_Integer position) {
    lua_Integer size = (lua_Integer)text.size;
    if (position >= 0)
        return position;
    return position < -size ? 0 : size + position + 1;
}

static Bytes slice(Bytes text, lua_Integer first, lua_Integer last) {
    first = position_in(text, first);
    last = position_in(text, last);
    first = first < 1 ? 1 : first;
    last = last > (lua_Integer)text.size ? (lua_Integer)text.size : last;
    return first > last ? (Bytes){"", 0}
                        : (Bytes){text.start + first - 1, (size_t)(last - first + 1)};
}

static int give_text(lua_State *lua, Bytes text) {
    sandbox_charge(lua, CALL_WORK);
    lua_pushlstring(lua, text.start, text.size);
    return 1;
}

static int string_len(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)check_text(lua, 1).size);
    return 1;
}

static int string_sub(lua_State *lua) {
    Bytes text = check_text(lua, 1);
    lua_Integer first = luaL_checkinteger(lua, 2);
    return give_text(lua, slice(text, first, luaL_optinteger(lua, 3, -1)));
}

static int string_byte(lua_State *lua) {
    Bytes text = check_text(lua, 1);
    lua_Integer first = luaL_optinteger(lua, 2, 1);
    Bytes bytes = slice(text, first, luaL_optinteger(lua, 3, first));
    sandbox_charge(lua, CALL_WORK + bytes.size);
    luaL_checkstack(lua, (int)bytes.size, "string slice too long");
    for (size_t i = 0; i < bytes.size; i++)
        lua_pushinteger(lua, (uint8_t)bytes.start[i]);
    return (int)bytes.size;
}

// Space for a string that the caller fills in byte by byte.
static char *new_bytes(lua_State *lua, uint64_t size) {
    sandbox_check_string_size(lua, size);
    sandbox_charge(lua, (size_t)size / 4);
    return lua_newuserdatauv(lua, (size_t)size, 0);
}

static int string_char(lua_State *lua) {
    int count = lua_gettop(lua);
    char *bytes = new_bytes(lua, (uint64_t)count);
    for (int i = 1; i <= count; i++) {
        lua_Integer code = luaL_checkinteger(lua, i);
        luaL_argcheck(lua, code >= 0 && code <= UINT8_MAX, i, "value out of range");
        bytes[i - 1] = (char)code;
    }
    return give_text(lua, (Bytes){bytes, (size_t)count});
}

// Only ASCII letters have a case, whatever the locale.
static int flip_case(lua_State *lua, char first, char last) {
    Bytes text = check_text(lua, 1);
    char *bytes = new_bytes(lua, text.size);
    for (size_t i = 0; i < text.size; i++)
        bytes[i] = text.start[i] ^ (text.start[i] >= first && text.start[i] <= last ? ' ' : 0);
    return give_text(lua, (Bytes){bytes, text.size});
}

static int string_lower(lua_State *lua) {
    return flip_case(lua, 'A', 'Z');
}

static int string_upper(lua_State *lua) {
    return flip_case(lua, 'a', 'z');
}

static int string_reverse(lua_State *lua) {
    Bytes text = check_text(lua, 1);
    char *bytes = new_bytes(lua, text.size);
    for (size_t i = 0; i < text.size; i++)
        bytes[i] = text.start[text.size - 1 - i];
    return give_text(lua, (Bytes){bytes, text.size});
}

static int string_rep(lua_State *lua) {
    Bytes text = check_text(lua, 1);
    lua_Integer count = luaL_checkinteger(lua, 2);
    Bytes separator = lua_isnoneornil(lua, 3) ? (Bytes){"", 0} : check_text(lua, 3);
    size_t period = text.size + separator.size;
    if (count <= 0 || (count == 1 ? text.size : period) == 0)
        return give_text(lua, (Bytes){"", 0});
    uint64_t size = (uint64_t)(count < INT32_MAX ? count : INT32_MAX) * period - separator.size;
    char *bytes = new_bytes(lua, size);
    memcpy(bytes, text.start, text.size);
    memcpy(bytes + text.size, separator.start, count > 1 ? separator.size : 0);
    for (size_t done = period; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : (size_t)(size - done));
    return give_text(lua, (Bytes){bytes, (size_t)size});
}

// NULL if it is not there.
static const char *search(lua_State *lua, Bytes text, Bytes wanted) {
    for (size_t i = 0; i + wanted.size <= text.size; i++) {
        bool may_match = wanted.size == 0 || text.start[i] == wanted.start[0];
        sandbox_charge(lua, 1 + (may_match ? wanted.size / BYTES_PER_WORK : 0));
        if (may_match && memcmp(text.start + i, wanted.start, wanted.size) == 0)
            return text.start + i;
    }
    return NULL;
}

static int string_find(lua_State *lua) {
    Bytes text = check_text(lua, 1);
    Bytes wanted = check_text(lua, 2);
    lua_Integer first = position_in(text, luaL_optinteger(lua, 3, 1));
    first = first < 1 ? 1 : first;
    sandbox_charge(lua, CALL_WORK + wanted.size);
    for (size_t i = 0; !lua_toboolean(lua, 4) && i < wanted.size; i++)
        luaL_argcheck(lua, wanted.start[i] == '\0' || !strchr("^$*+?.([%-", wanted.start[i]), 2,
                      "there are no patterns; pass true as the fourth argument for plain text");
    size_t skipped = first <= (lua_Integer)text.size + 1 ? (size_t)first - 1 : SIZE_MAX;
    const char *found =
        skipped <= text.size
            ? search(lua, (Bytes){text.start + skipped, text.size - skipped}, wanted)
            : NULL;
    if (!found) {
        lua_pushnil(lua);
        return 1;
    }
    lua_pushinteger(lua, found - text.start + 1);
    lua_pushinteger(lua, found - text.start + (lua_Integer)wanted.size);
    return 2;
}

// Not in Lua's library: it does what most scripts would use gmatch for.
static int string_split(lua_State *lua) {
    Bytes rest = check_text(lua, 1);
    Bytes separator = check_text(lua, 2);
    luaL_argcheck(lua, separator.size > 0, 2, "empty separator");
    lua_newtable(lua);
    for (lua_Integer index = 1;; index++) {
        const char *found = search(lua, rest, separator);
        size_t size = found ? (size_t)(found - rest.start) : rest.size;
        give_text(lua, (Bytes){rest.start, size});
        lua_rawseti(lua, -2, index);
        if (!found)
            return 1;
        rest = (Bytes){found + separator.size, rest.size - size - separator.size};
    }
}

void string_open(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"byte", string_byte},     {"char", string_char},       {"find", string_find},
        {"format", string_format}, {"len", string_len},         {"lower", string_lower},
        {"rep", string_rep},       {"reverse", string_reverse}, {"split", string_split},
        {"sub", string_sub},       {"upper", string_upper},     {NULL, NULL}};
    luaL_newlib(lua, functions);
    // The metatable has no arithmetic, so a player cannot pass off "9" as a number.
    lua_pushliteral(lua, "");
    lua_createtable(lua, 0, 1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
