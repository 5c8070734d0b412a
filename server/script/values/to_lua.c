#include "script/values/to_lua.h"

#include "codec/msgpack_scan.h"

#include <string.h>

enum {
    VALUE_WORK = 4,
    MOST_LAZY_SLOTS = 16, // that a lazy table is made with, since it may never be filled
    EAGER = -1,           // in place of a depth
};

// Only their addresses matter.
static const char KEEP = 'k';
static const char LAZY_KEY = 'l';

void push_keep(lua_State *lua) {
    lua_pushlightuserdata(lua, (void *)&KEEP);
}

bool is_keep(lua_State *lua, int index) {
    return lua_touserdata(lua, index) == &KEEP;
}

static const char *push_value(lua_State *lua, const char *at, int depth);

// Fills the table at the top of the stack from the items at `at`, and returns their end.
static const char *fill_table(lua_State *lua, const Value *header, const char *at, int depth) {
    luaL_checkstack(lua, 4, NULL);
    for (uint32_t i = 0; header->type == MSGPACK_OBJECT_ARRAY && i < header->via.array.size; i++) {
        at = push_value(lua, at, depth);
        if (lua_isnil(lua, -1)) {
            lua_pop(lua, 1);
            push_keep(lua);
        }
        lua_rawseti(lua, -2, i + 1);
    }
    for (uint32_t i = 0; header->type == MSGPACK_OBJECT_MAP && i < header->via.map.size; i++) {
        at = push_value(lua, push_value(lua, at, depth), depth);
        // A sprite's data may have keys that a table cannot hold, or cannot order.
        if (lua_isnil(lua, -2) || lua_istable(lua, -2))
            lua_pop(lua, 2);
        else
            lua_rawset(lua, -3);
    }
    return at;
}

static void create_table(lua_State *lua, const Value *header, uint32_t most_slots, int least_keys) {
    bool is_array = header->type == MSGPACK_OBJECT_ARRAY;
    uint32_t size = is_array ? header->via.array.size : header->via.map.size;
    int slots = (int)(size < most_slots ? size : most_slots);
    lua_createtable(lua, is_array ? slots : 0, is_array || slots == 0 ? least_keys : slots);
}

static const char *push_lazy_table(lua_State *lua, const Value *header, const char *start,
                                   int depth) {
    const char *end = msgpack_skip(start);
    LazyTable *lazy = sandbox_scratch(lua, 1, sizeof *lazy);
    *lazy = (LazyTable){{start, (size_t)(end - start)}, depth};
    sandbox_charge(lua, lazy->bytes.size / BYTES_PER_WORK);
    create_table(lua, header, MOST_LAZY_SLOTS, 1);
    lua_pushlightuserdata(lua, lazy);
    lua_rawsetp(lua, -2, &LAZY_KEY);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_LAZY_METATABLE);
    lua_setmetatable(lua, -2);
    return end;
}

static void push_scalar(lua_State *lua, const Value *value) {
    switch (value->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        lua_pushboolean(lua, value->via.boolean);
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 > INT64_MAX)
            lua_pushnumber(lua, (double)value->via.u64);
        else
            lua_pushinteger(lua, value->via.i64);
        break;
    case MSGPACK_OBJECT_FLOAT64:
        lua_pushnumber(lua, value->via.f64);
        break;
    case MSGPACK_OBJECT_STR:
    case MSGPACK_OBJECT_BIN:
        lua_pushlstring(lua, value->via.str.ptr, value->via.str.size);
        break;
    default:
        lua_pushnil(lua);
    }
}

static const char *push_value(lua_State *lua, const char *at, int depth) {
    Value value;
    const char *next = msgpack_scan(at, &value);
    sandbox_charge(lua, VALUE_WORK);
    if (value.type != MSGPACK_OBJECT_ARRAY && value.type != MSGPACK_OBJECT_MAP) {
        push_scalar(lua, &value);
        return next;
    }
    if (depth != EAGER)
        return push_lazy_table(lua, &value, at, depth);
    create_table(lua, &value, INT32_MAX, 0);
    return fill_table(lua, &value, next, EAGER);
}

void push_msgpack(lua_State *lua, Bytes bytes) {
    push_value(lua, bytes.start, EAGER);
}

void push_msgpack_lazily(lua_State *lua, Bytes bytes) {
    char *copy = sandbox_scratch(lua, 1, bytes.size);
    memcpy(copy, bytes.start, bytes.size);
    push_value(lua, copy, 0);
}

const LazyTable *lazy_table_at(lua_State *lua, int index) {
    if (!lua_getmetatable(lua, index))
        return NULL;
    lua_pop(lua, 1);
    lua_rawgetp(lua, index, &LAZY_KEY);
    const LazyTable *lazy = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return lazy;
}

void check_table(lua_State *lua, int index) {
    luaL_checktype(lua, index, LUA_TTABLE);
    const LazyTable *lazy = lazy_table_at(lua, index);
    if (!lazy)
        return;
    lua_pushvalue(lua, index);
    lua_pushnil(lua);
    lua_setmetatable(lua, -2);
    lua_pushnil(lua);
    lua_rawsetp(lua, -2, &LAZY_KEY);
    Value header;
    const char *items = msgpack_scan(lazy->bytes.start, &header);
    fill_table(lua, &header, items, lazy->depth + 1);
    lua_pop(lua, 1);
}

static int index_lazy_table(lua_State *lua) {
    check_table(lua, 1);
    lua_rawget(lua, 1);
    return 1;
}

static int assign_to_lazy_table(lua_State *lua) {
    check_table(lua, 1);
    lua_rawset(lua, 1);
    return 0;
}

void values_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", index_lazy_table}, {"__newindex", assign_to_lazy_table}, {NULL, NULL}};
    luaL_newlib(lua, metamethods);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_LAZY_METATABLE);
}
