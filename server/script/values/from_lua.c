#include "script/values/from_lua.h"

#include "codec/game_value.h"
#include "script/values/to_lua.h"

enum {
    ARGS_MAX_DEPTH = 30, // as in a message, which wraps them twice
    VALUE_WORK = 8,
    KEY_WORK = 24, // with its share of the sort
};

// In a tree made for data_from_lua, a Value of this type holds encoded bytes in `via.bin`.
#define ENCODED MSGPACK_OBJECT_EXT

typedef struct Converter {
    lua_State *lua;
    const char *subject;
    bool is_data;
} Converter;

bool scalar_from_lua(lua_State *lua, int index, Value *value) {
    int type = lua_type(lua, index);
    if (type == LUA_TSTRING) {
        size_t size;
        const char *text = lua_tolstring(lua, index, &size);
        *value = (Value){MSGPACK_OBJECT_STR, {.str = {(uint32_t)size, text}}};
    } else if (type == LUA_TBOOLEAN) {
        *value = (Value){MSGPACK_OBJECT_BOOLEAN, {.boolean = lua_toboolean(lua, index)}};
    } else if (lua_isinteger(lua, index)) {
        int64_t whole = lua_tointeger(lua, index);
        value->type = whole < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER;
        value->via.i64 = whole;
    } else if (type == LUA_TNUMBER) {
        *value = (Value){MSGPACK_OBJECT_FLOAT64, {.f64 = lua_tonumber(lua, index)}};
    } else {
        return false;
    }
    return true;
}

// `name` is the nearest text key above the value, or NULL.
static void refuse(const Converter *converter, const char *name, const char *cause) {
    if (name)
        luaL_error(converter->lua, "%s: %s: %s", converter->subject, name, cause);
    luaL_error(converter->lua, "%s: %s", converter->subject, cause);
}

static void convert(const Converter *converter, int index, int depth, const char *name,
                    Value *value);

static uint32_t count_entries(lua_State *lua, int index, bool *is_array) {
    uint32_t count = 0;
    lua_Unsigned last = 0; // the greatest offset of a key from 1
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1), count++) {
        lua_Unsigned offset =
            (lua_Unsigned)(lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0) - 1;
        last = offset > last ? offset : last;
    }
    *is_array = last < count;
    return count;
}

static void convert_table(const Converter *converter, int index, int depth, const char *name,
                          Value *value) {
    lua_State *lua = converter->lua;
    luaL_checkstack(lua, 8, NULL);
    check_table(lua, index);
    bool is_array;
    uint32_t count = count_entries(lua, index, &is_array);
    if (is_array) {
        Value *items = sandbox_scratch(lua, count, sizeof *items);
        *value = (Value){MSGPACK_OBJECT_ARRAY, {.array = {count, items}}};
        for (uint32_t i = 0; i < count; i++, lua_pop(lua, 1)) {
            lua_rawgeti(lua, index, i + 1);
            convert(converter, lua_gettop(lua), depth, name, &items[i]);
        }
        return;
    }
    sandbox_charge(lua, (size_t)count * KEY_WORK);
    msgpack_object_kv *pairs = sandbox_scratch(lua, count, sizeof *pairs);
    *value = (Value){MSGPACK_OBJECT_MAP, {.map = {count, pairs}}};
    lua_pushnil(lua);
    for (msgpack_object_kv *pair = pairs; lua_next(lua, index); pair++, lua_pop(lua, 1)) {
        int top = lua_gettop(lua);
        bool is_text = lua_type(lua, top - 1) == LUA_TSTRING;
        if (!is_text && !lua_isinteger(lua, top - 1))
            refuse(converter, name, "a key must be a string or an integer");
        convert(converter, top - 1, depth, name, &pair->key);
        convert(converter, top, depth, is_text ? pair->key.via.str.ptr : name, &pair->val);
    }
    game_value_sort_pairs(pairs, count);
}

static void convert(const Converter *converter, int index, int depth, const char *name,
                    Value *value) {
    lua_State *lua = converter->lua;
    sandbox_charge(lua, VALUE_WORK);
    if (scalar_from_lua(lua, index, value)) {
        if (value->type == MSGPACK_OBJECT_FLOAT64 && !isfinite(value->via.f64))
            refuse(converter, name, "must be a finite number");
        if (value->type != MSGPACK_OBJECT_STR)
            return;
        sandbox_charge(lua, value->via.str.size / 2);
        if (!bytes_are_utf8((Bytes){value->via.str.ptr, value->via.str.size}))
            value->type = MSGPACK_OBJECT_BIN;
    } else if (lua_istable(lua, index)) {
        const LazyTable *lazy = converter->is_data ? lazy_table_at(lua, index) : NULL;
        // One that has moved deeper may hold too many levels now.
        if (lazy && depth <= lazy->depth)
            *value = (Value){ENCODED, {.bin = {(uint32_t)lazy->bytes.size, lazy->bytes.start}}};
        else if (depth < (converter->is_data ? GAME_VALUE_MAX_DEPTH : ARGS_MAX_DEPTH))
            convert_table(converter, index, depth + 1, name, value);
        else
            refuse(converter, name, "is nested too deep, or holds itself");
    } else if (lua_isnoneornil(lua, index) || is_keep(lua, index)) {
        value->type = MSGPACK_OBJECT_NIL;
    } else {
        refuse(converter, name, "must not be a function");
    }
}

void args_from_lua(lua_State *lua, int index, const char *subject, Value *value) {
    convert(&(Converter){lua, subject, false}, lua_absindex(lua, index), 0, NULL, value);
}

// Stops early once the limit is passed.
static void write_tree(Output *out, const Value *value) {
    if (out->size > LIMIT_ROOM_DATA_BYTES)
        return;
    if (value->type == ENCODED) {
        output_raw(out, value->via.bin.ptr, value->via.bin.size);
    } else if (value->type == MSGPACK_OBJECT_FLOAT64) {
        output_real(out, value->via.f64);
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        output_array(out, value->via.array.size);
        for (uint32_t i = 0; i < value->via.array.size; i++)
            write_tree(out, &value->via.array.ptr[i]);
    } else if (value->type == MSGPACK_OBJECT_MAP) {
        output_map(out, value->via.map.size);
        for (uint32_t i = 0; i < value->via.map.size; i++) {
            write_tree(out, &value->via.map.ptr[i].key);
            write_tree(out, &value->via.map.ptr[i].val);
        }
    } else {
        output_value(out, value);
    }
}

void data_from_lua(lua_State *lua, int index, Output *out) {
    Value tree = {0};
    convert(&(Converter){lua, "room.data", true}, lua_absindex(lua, index), 0, NULL, &tree);
    output_rewind(out, 0);
    write_tree(out, &tree);
    if (out->size > LIMIT_ROOM_DATA_BYTES)
        luaL_error(lua, "room.data: takes more than %d bytes", LIMIT_ROOM_DATA_BYTES);
}
