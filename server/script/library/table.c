#include "script/library/library.h"

#include "script/values/to_lua.h"

enum {
    CALL_WORK = 6,
    ITEM_WORK = 3,
};

// Charges for the indices from `first` to `last`, and returns how many they are.
static lua_Integer charge_for_range(lua_State *lua, lua_Integer first, lua_Integer last) {
    lua_Unsigned span = (lua_Unsigned)last - (lua_Unsigned)first;
    size_t count = span < INT32_MAX / ITEM_WORK ? (size_t)span + 1 : INT32_MAX / ITEM_WORK;
    count = first > last ? 0 : count;
    sandbox_charge(lua, CALL_WORK + count * ITEM_WORK);
    return (lua_Integer)count;
}

// Copies the items `first` to `last` of the table at 1, so that ranges may overlap.
static void copy_range(lua_State *lua, lua_Integer first, lua_Integer last, int target,
                       lua_Integer to) {
    lua_Integer count = charge_for_range(lua, first, last);
    for (lua_Integer done = 0; done < count; done++) {
        lua_Integer offset = to > first ? count - 1 - done : done;
        lua_rawgeti(lua, 1, first + offset);
        lua_rawseti(lua, target, (lua_Integer)((lua_Unsigned)to + (lua_Unsigned)offset));
    }
}

static int table_insert(lua_State *lua) {
    lua_Integer length = table_length(lua, 1);
    int count = lua_gettop(lua);
    if (count != 2 && count != 3)
        return luaL_error(lua, "wrong number of arguments to 'insert'");
    lua_Integer position = count == 3 ? luaL_checkinteger(lua, 2) : length + 1;
    luaL_argcheck(lua, position >= 1 && position <= length + 1, 2, "position out of bounds");
    copy_range(lua, position, length, 1, position + 1);
    lua_rawseti(lua, 1, position);
    return 0;
}

static int table_remove(lua_State *lua) {
    lua_Integer length = table_length(lua, 1);
    lua_Integer position = luaL_optinteger(lua, 2, length);
    luaL_argcheck(lua, position == length || (position >= 1 && position <= length + 1), 2,
                  "position out of bounds");
    lua_rawgeti(lua, 1, position);
    copy_range(lua, position + 1, length, 1, position);
    lua_pushnil(lua);
    lua_rawseti(lua, 1, position > length ? position : length);
    return 1;
}

static int table_move(lua_State *lua) {
    int target = lua_isnoneornil(lua, 5) ? 1 : 5;
    check_table(lua, 1);
    check_table(lua, target);
    lua_Integer first = luaL_checkinteger(lua, 2);
    lua_Integer last = luaL_checkinteger(lua, 3);
    copy_range(lua, first, last, target, luaL_checkinteger(lua, 4));
    lua_pushvalue(lua, target);
    return 1;
}

static int table_pack(lua_State *lua) {
    int count = lua_gettop(lua);
    charge_for_range(lua, 1, count);
    lua_createtable(lua, count, 1);
    lua_insert(lua, 1);
    for (int i = count; i >= 1; i--)
        lua_rawseti(lua, 1, i);
    lua_pushinteger(lua, count);
    lua_setfield(lua, 1, "n");
    return 1;
}

// Reads the optional bounds at `index` and after it, and returns how many items they hold.
static lua_Integer read_range(lua_State *lua, int index, lua_Integer *first) {
    lua_Integer length = table_length(lua, 1);
    *first = luaL_optinteger(lua, index, 1);
    return charge_for_range(lua, *first, luaL_optinteger(lua, index + 1, length));
}

static int table_unpack(lua_State *lua) {
    lua_Integer first;
    int count = (int)read_range(lua, 2, &first);
    luaL_checkstack(lua, count, "too many results to unpack");
    for (int i = 0; i < count; i++)
        lua_rawgeti(lua, 1, first + i);
    return count;
}

static int table_concat(lua_State *lua) {
    lua_Integer first;
    lua_Integer count = read_range(lua, 3, &first);
    Bytes separator = lua_isnoneornil(lua, 2) ? (Bytes){"", 0} : check_text(lua, 2);
    luaL_Buffer buffer;
    luaL_buffinit(lua, &buffer);
    for (lua_Integer i = 0; i < count; i++) {
        if (i > 0)
            add_text(&buffer, separator);
        lua_rawgeti(lua, 1, first + i);
        if (!lua_isstring(lua, -1))
            return luaL_error(lua, "invalid value (%s) at index %I in table for 'concat'",
                              luaL_typename(lua, -1), first + i);
        sandbox_check_string_size(lua, (uint64_t)luaL_bufflen(&buffer) + to_text(lua, -1).size);
        luaL_addvalue(&buffer);
    }
    luaL_pushresult(&buffer);
    return 1;
}

void table_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"concat", table_concat}, {"insert", table_insert},
                                         {"move", table_move},     {"pack", table_pack},
                                         {"remove", table_remove}, {"sort", table_sort},
                                         {"unpack", table_unpack}, {NULL, NULL}};
    luaL_newlib(lua, functions);
}
