#include "script/library/library.h"

#include "script/traceback.h"
#include "script/values/to_lua.h"

#include <string.h>

enum {
    PRINT_WORK = 1000, // it becomes an event
    PRINT_MAX_BYTES = 4096,
};

Bytes to_text(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    int type = lua_type(lua, index);
    const char *word = NULL;
    if (type == LUA_TBOOLEAN)
        word = lua_toboolean(lua, index) ? "true" : "false";
    else if (type == LUA_TNUMBER && isnan(lua_tonumber(lua, index)))
        word = "nan"; // processors differ on its sign
    else if (type != LUA_TNUMBER && type != LUA_TSTRING)
        word = lua_typename(lua, type);
    if (word) {
        lua_pushstring(lua, word);
        lua_replace(lua, index);
    }
    sandbox_charge(lua, type == LUA_TNUMBER ? 40 : 1);
    Bytes text;
    text.start = lua_tolstring(lua, index, &text.size);
    return text;
}

Bytes check_text(lua_State *lua, int index) {
    if (!lua_isstring(lua, index))
        luaL_typeerror(lua, index, "string");
    return to_text(lua, index);
}

void add_text(luaL_Buffer *buffer, Bytes text) {
    sandbox_check_string_size(buffer->L, (uint64_t)luaL_bufflen(buffer) + text.size);
    luaL_addlstring(buffer, text.start, text.size);
}

// The message handler adds the line, unless a level above 1 asks for a caller's.
static int raise_text(lua_State *lua, int index, lua_Integer level) {
    to_text(lua, index);
    luaL_where(lua, level > 1 && level < 100 ? (int)level : 1);
    lua_pushvalue(lua, index);
    lua_concat(lua, 2);
    return lua_error(lua);
}

static int base_error(lua_State *lua) {
    lua_Integer level = luaL_optinteger(lua, 2, 1);
    lua_settop(lua, 1);
    return raise_text(lua, 1, level);
}

static int base_assert(lua_State *lua) {
    luaL_checkany(lua, 1);
    if (lua_toboolean(lua, 1))
        return lua_gettop(lua);
    return lua_isnoneornil(lua, 2) ? luaL_error(lua, "assertion failed!") : raise_text(lua, 2, 1);
}

static int next_in_sequence(lua_State *lua) {
    lua_Integer index = (lua_Integer)((lua_Unsigned)luaL_checkinteger(lua, 2) + 1);
    sandbox_charge(lua, 4);
    lua_pushinteger(lua, index);
    return lua_geti(lua, 1, index) == LUA_TNIL ? 1 : 2;
}

static int base_ipairs(lua_State *lua) {
    check_table(lua, 1);
    lua_pushcfunction(lua, next_in_sequence);
    lua_pushvalue(lua, 1);
    lua_pushinteger(lua, 0);
    return 3;
}

int base_print(lua_State *lua) {
    int count = lua_gettop(lua);
    sandbox_charge(lua, PRINT_WORK);
    char *line = lua_newuserdatauv(lua, PRINT_MAX_BYTES + 1, 0);
    size_t size = 0;
    for (int i = 1; i <= count && size < PRINT_MAX_BYTES; i++) {
        Bytes text = to_text(lua, i);
        if (i > 1)
            line[size++] = '\t';
        size += printable_copy(line + size, PRINT_MAX_BYTES + 1 - size, text.start, text.size);
    }
    sandbox_charge(lua, size);
    ScriptHost *host = sandbox_of(lua)->run.host;
    Error error;
    if (host->print && !host->print(host, (Bytes){line, size}, &error))
        return sandbox_raise(lua, "print", &error);
    return 0;
}

static int base_select(lua_State *lua) {
    int count = lua_gettop(lua) - 1;
    sandbox_charge(lua, count > 0 ? (size_t)count : 0);
    if (lua_type(lua, 1) == LUA_TSTRING && strcmp(lua_tostring(lua, 1), "#") == 0) {
        lua_pushinteger(lua, count);
        return 1;
    }
    lua_Integer first = luaL_checkinteger(lua, 1);
    luaL_argcheck(lua, first != 0 && first >= -count, 1, "index out of range");
    if (first < 0)
        return (int)-first;
    return first > count ? 0 : count + 1 - (int)first;
}

static bool parse_in_base(Bytes text, lua_Integer base, lua_Integer *number) {
    static const char spaces[] = " \f\n\r\t\v";
    const char *at = text.start + strspn(text.start, spaces);
    bool is_negative = *at == '-';
    at += *at == '-' || *at == '+';
    const char *first = at;
    lua_Unsigned sum = 0;
    for (;; at++) {
        int letter = *at | ' ';
        int digit = letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : INT32_MAX;
        digit = *at >= '0' && *at <= '9' ? *at - '0' : digit;
        if (digit >= base)
            break;
        sum = sum * (lua_Unsigned)base + (lua_Unsigned)digit;
    }
    *number = (lua_Integer)(is_negative ? 0 - sum : sum);
    return at > first && at + strspn(at, spaces) == text.start + text.size;
}

static int base_tonumber(lua_State *lua) {
    luaL_checkany(lua, 1);
    bool has_base = !lua_isnoneornil(lua, 2);
    if (!has_base && lua_type(lua, 1) != LUA_TSTRING) {
        lua_settop(lua, 1);
        if (lua_type(lua, 1) != LUA_TNUMBER)
            lua_pushnil(lua);
        return 1;
    }
    luaL_checktype(lua, 1, LUA_TSTRING);
    Bytes text = to_text(lua, 1);
    sandbox_charge(lua, text.size);
    lua_Integer base = luaL_optinteger(lua, 2, 10);
    lua_Integer number;
    luaL_argcheck(lua, base >= 2 && base <= 36, 2, "base out of range");
    if (has_base && parse_in_base(text, base, &number))
        lua_pushinteger(lua, number);
    else if (has_base || lua_stringtonumber(lua, text.start) != text.size + 1)
        lua_pushnil(lua);
    return 1;
}

static int base_tostring(lua_State *lua) {
    luaL_checkany(lua, 1);
    lua_settop(lua, 1);
    to_text(lua, 1);
    return 1;
}

static int base_type(lua_State *lua) {
    luaL_checkany(lua, 1);
    lua_pushstring(lua, luaL_typename(lua, 1));
    return 1;
}

void library_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"assert", base_assert},
                                         {"error", base_error},
                                         {"ipairs", base_ipairs},
                                         {"next", key_order_next},
                                         {"pairs", key_order_pairs},
                                         {"print", base_print},
                                         {"select", base_select},
                                         {"tonumber", base_tonumber},
                                         {"tostring", base_tostring},
                                         {"type", base_type},
                                         {NULL, NULL}};
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, functions, 0);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "_G");
    math_open(lua);
    lua_setfield(lua, -2, "math");
    string_open(lua);
    lua_setfield(lua, -2, "string");
    table_open(lua);
    lua_setfield(lua, -2, "table");
    lua_pop(lua, 1);
    operators_open(lua);
}
