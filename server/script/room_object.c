#include "script/room_object.h"

#include "script/values/from_lua.h"
#include "script/values/to_lua.h"

enum {
    CALL_WORK = 100, // the host charges for more
};

static ScriptHost *host_of(lua_State *lua) {
    return sandbox_of(lua)->run.host;
}

// Sets room.data to the value at the top of the stack, and pops it.
static void put_data(lua_State *lua, bool has_data) {
    sandbox_of(lua)->run.has_data = has_data;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_ROOM);
    lua_pushliteral(lua, "data");
    lua_pushvalue(lua, -3);
    lua_rawset(lua, -3);
    lua_pop(lua, 2);
}

static int room_call(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TSTRING);
    Bytes method;
    method.start = lua_tolstring(lua, 1, &method.size);
    Value args = {.type = MSGPACK_OBJECT_MAP};
    if (!lua_isnoneornil(lua, 2)) {
        luaL_checktype(lua, 2, LUA_TTABLE);
        args_from_lua(lua, 2, method.start, &args);
    }
    sandbox_charge(lua, CALL_WORK);
    sandbox_poll(lua);
    ScriptHost *host = host_of(lua);
    Bytes result;
    Error error;
    host->data_replaced = false;
    if (!host->call(host, method, &args, &result, &error)) {
        sandbox_of(lua)->run.call_was_refused = true;
        return sandbox_raise(lua, method.start, &error);
    }
    if (host->data_replaced) {
        lua_pushnil(lua);
        put_data(lua, false);
    }
    sandbox_poll(lua);
    push_msgpack(lua, result);
    return 1;
}

static int room_sprite(lua_State *lua) {
    lua_Integer id = luaL_checkinteger(lua, 1);
    sandbox_charge(lua, CALL_WORK);
    ScriptHost *host = host_of(lua);
    Bytes sprite = {0};
    Error error;
    if (id >= 1 && id <= UINT32_MAX && !host->get_sprite(host, (uint32_t)id, &sprite, &error))
        return sandbox_raise(lua, "room.sprite", &error);
    if (sprite.size == 0)
        lua_pushnil(lua);
    else
        push_msgpack(lua, sprite);
    return 1;
}

// From 0 to `last`, each as likely as the others.
static uint64_t random_up_to(ScriptHost *host, uint64_t last) {
    uint64_t mask = last == 0 ? 0 : UINT64_MAX >> __builtin_clzll(last);
    uint64_t drawn;
    do
        drawn = host->random_bits(host) & mask;
    while (drawn > last);
    return drawn;
}

static int room_random(lua_State *lua) {
    ScriptHost *host = host_of(lua);
    int count = lua_gettop(lua);
    luaL_argcheck(lua, count <= 2, 3, "no more than two are taken");
    if (count == 0) {
        lua_pushnumber(lua, (double)(host->random_bits(host) >> 11) * 0x1p-53);
        return 1;
    }
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, count);
    bool is_any = count == 1 && high == 0;
    luaL_argcheck(lua, low <= high || is_any, count, "interval is empty");
    uint64_t drawn = (uint64_t)low + random_up_to(host, (uint64_t)high - (uint64_t)low);
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

static int room_new_id(lua_State *lua) {
    lua_pushinteger(lua, host_of(lua)->new_id(host_of(lua)));
    return 1;
}

static bool key_is_data(lua_State *lua) {
    Value key;
    return scalar_from_lua(lua, 2, &key) && value_is_text(&key) &&
           bytes_equal((Bytes){key.via.str.ptr, key.via.str.size}, "data");
}

// room.data is decoded only if the handler asks for it.
static int index_room(lua_State *lua) {
    if (!key_is_data(lua))
        return 0;
    bool was_cleared = sandbox_of(lua)->run.has_data;
    Bytes data = was_cleared ? (Bytes){0} : host_of(lua)->get_data(host_of(lua));
    if (data.size == 0)
        lua_newtable(lua);
    else
        push_msgpack_lazily(lua, data);
    lua_pushvalue(lua, -1);
    put_data(lua, true);
    return 1;
}

// Any other field would be lost when the handler returns.
static int assign_to_room(lua_State *lua) {
    if (!key_is_data(lua))
        return luaL_error(lua, "room takes no new fields; keep values in room.data");
    put_data(lua, true);
    return 0;
}

void room_object_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"call", room_call},
                                         {"sprite", room_sprite},
                                         {"random", room_random},
                                         {"new_id", room_new_id},
                                         {NULL, NULL}};
    static const luaL_Reg metamethods[] = {
        {"__index", index_room}, {"__newindex", assign_to_room}, {NULL, NULL}};
    lua_createtable(lua, 0, 8);
    luaL_setfuncs(lua, functions, 0);
    push_keep(lua);
    lua_setfield(lua, -2, "keep");
    lua_pushinteger(lua, 0);
    lua_setfield(lua, -2, "tick");
    luaL_newlib(lua, metamethods);
    lua_setmetatable(lua, -2);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_ROOM);
}

void room_object_push(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_ROOM);
    lua_pushinteger(lua, (lua_Integer)host_of(lua)->tick);
    lua_setfield(lua, -2, "tick");
}

void room_object_save_data(lua_State *lua, Output *space) {
    if (!sandbox_of(lua)->run.has_data)
        return;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_ROOM);
    lua_getfield(lua, -1, "data");
    data_from_lua(lua, -1, space);
    sandbox_charge(lua, space->size / BYTES_PER_WORK);
    ScriptHost *host = host_of(lua);
    Error error;
    if (space->failed ? !error_out_of_memory(&error)
                      : !host->set_data(host, output_bytes(space), &error))
        sandbox_raise(lua, "room.data", &error);
}
