// The other half of script/rewrite.c. In `a ^ true ^ b`, Lua first calls the metamethod with
// (true, b), which puts b aside and returns a marker, and at once again with (a, marker). In
// `a >> true << b`, the first shift turns a into a string, and a string's `<<` joins.
#include "script/library/library.h"

#include "script/library/elementary.h"
#include "script/values/to_lua.h"

enum {
    POWER_WORK = 40,
};

#define RIGHT_OPERAND lua_upvalueindex(1)

// Only its address matters.
static const char MARKER = 'm';

// True once both operands are known, which are then at 1 and 2. Otherwise it pushes the marker.
static bool gather_operands(lua_State *lua) {
    if (lua_touserdata(lua, 2) == &MARKER) {
        lua_copy(lua, RIGHT_OPERAND, 2);
        return true;
    }
    lua_copy(lua, 2, RIGHT_OPERAND);
    lua_pushlightuserdata(lua, (void *)&MARKER);
    return false;
}

static int refuse_operand(lua_State *lua, const char *action, int index) {
    return luaL_error(lua, "attempt to %s a %s value", action, luaL_typename(lua, index));
}

static bool has_item(lua_State *lua, int table, lua_Integer index) {
    sandbox_charge(lua, 2);
    bool has = lua_rawgeti(lua, table, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return has;
}

lua_Integer table_length(lua_State *lua, int index) {
    check_table(lua, index);
    lua_Integer present = 0;
    lua_Integer absent = 1;
    // No real sequence fits in memory past this, and it keeps sums of lengths from overflowing.
    for (; absent <= INT32_MAX && has_item(lua, index, absent); absent *= 2)
        present = absent;
    while (absent - present > 1) {
        lua_Integer middle = present + (absent - present) / 2;
        *(has_item(lua, index, middle) ? &present : &absent) = middle;
    }
    return present;
}

static int push_length(lua_State *lua, int index) {
    if (lua_type(lua, index) == LUA_TSTRING)
        lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, index));
    else if (lua_istable(lua, index))
        lua_pushinteger(lua, table_length(lua, index));
    else
        return refuse_operand(lua, "get length of", index);
    return 1;
}

static int power_or_length(lua_State *lua) {
    if (!lua_toboolean(lua, 1) && lua_touserdata(lua, 2) != &MARKER)
        return push_length(lua, 2);
    if (lua_isboolean(lua, 2)) {
        if (lua_type(lua, 1) != LUA_TNUMBER)
            return refuse_operand(lua, "perform arithmetic on", 1);
        double base = lua_tonumber(lua, 1);
        lua_pushnumber(lua, base * base);
        return 1;
    }
    if (!gather_operands(lua))
        return 1;
    for (int i = 1; i <= 2; i++)
        if (lua_type(lua, i) != LUA_TNUMBER)
            return refuse_operand(lua, "perform arithmetic on", i);
    sandbox_charge(lua, POWER_WORK);
    lua_pushnumber(lua, elementary_pow(lua_tonumber(lua, 1), lua_tonumber(lua, 2)));
    return 1;
}

static Bytes text_to_join(lua_State *lua, int index) {
    if (!lua_isstring(lua, index))
        refuse_operand(lua, "concatenate", index);
    return to_text(lua, index);
}

static int begin_concatenation(lua_State *lua) {
    text_to_join(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

static int end_concatenation(lua_State *lua) {
    sandbox_charge(lua, 12);
    size_t size = text_to_join(lua, 1).size;
    sandbox_check_string_size(lua, (uint64_t)size + text_to_join(lua, 2).size);
    lua_concat(lua, 2);
    return 1;
}

void operators_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__pow", power_or_length}, {"__shr", begin_concatenation}, {NULL, NULL}};
    luaL_newlibtable(lua, metamethods);
    lua_pushnil(lua);
    luaL_setfuncs(lua, metamethods, 1);
    // All booleans share a metatable, and so do all light userdata.
    lua_pushboolean(lua, true);
    lua_pushlightuserdata(lua, NULL);
    for (int value = -3; value <= -2; value++) {
        lua_pushvalue(lua, -3);
        lua_setmetatable(lua, value);
    }
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushcfunction(lua, end_concatenation);
    lua_setfield(lua, -2, "__shl");
    lua_pop(lua, 5);
}
