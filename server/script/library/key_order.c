// `pairs` and `next` in key order. Lua's own follow addresses and a random seed.
#include "script/library/library.h"

#include "codec/game_value.h"
#include "script/values/from_lua.h"
#include "script/values/to_lua.h"

#include <stdlib.h>

enum {
    COMPARISON_WORK = 4,
    SORTED_KEY_WORK = 32,
};

typedef struct SortedKey {
    Value key;
    lua_Integer place; // in the table that keeps the keys alive
} SortedKey;

typedef struct Traversal {
    size_t count, done;
    SortedKey keys[];
} Traversal;

static Value check_key(lua_State *lua, int index) {
    Value key;
    if (!scalar_from_lua(lua, index, &key))
        luaL_error(lua, "only keys that are numbers, strings or booleans have an order");
    sandbox_charge(lua,
                   COMPARISON_WORK + (value_is_text(&key) ? key.via.str.size / BYTES_PER_WORK : 0));
    return key;
}

int key_order_next(lua_State *lua) {
    enum {
        TABLE = 1,
        AFTER,
        BEST
    };
    check_table(lua, TABLE);
    lua_settop(lua, AFTER);
    lua_pushnil(lua);
    bool is_first = lua_isnil(lua, AFTER);
    Value after = is_first ? (Value){0} : check_key(lua, AFTER);
    Value best = {0};
    for (lua_pushnil(lua); lua_next(lua, TABLE); lua_pop(lua, 1)) {
        Value key = check_key(lua, -2);
        if ((is_first || game_value_compare_keys(&key, &after) > 0) &&
            (lua_isnil(lua, BEST) || game_value_compare_keys(&key, &best) < 0)) {
            best = key;
            lua_copy(lua, -2, BEST);
        }
    }
    if (lua_isnil(lua, BEST))
        return 1;
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, TABLE);
    return 2;
}

// Skips keys that have been cleared since the traversal began, and does not see new ones.
static int next_sorted_key(lua_State *lua) {
    Traversal *traversal = lua_touserdata(lua, lua_upvalueindex(3));
    for (; traversal->done < traversal->count; lua_pop(lua, 2)) {
        sandbox_charge(lua, COMPARISON_WORK);
        lua_rawgeti(lua, lua_upvalueindex(2), traversal->keys[traversal->done++].place);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL)
            return 2;
    }
    lua_pushnil(lua);
    return 1;
}

int key_order_pairs(lua_State *lua) {
    enum {
        TABLE = 1,
        KEYS
    };
    check_table(lua, TABLE);
    lua_settop(lua, TABLE);
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, TABLE); lua_pop(lua, 1))
        count++;
    sandbox_charge(lua, count * SORTED_KEY_WORK);
    lua_createtable(lua, (int)count, 0);
    Traversal *traversal = lua_newuserdatauv(lua, sizeof *traversal + count * sizeof(SortedKey), 0);
    *traversal = (Traversal){.count = count};
    lua_pushnil(lua);
    for (lua_Integer place = 1; lua_next(lua, TABLE); place++) {
        lua_copy(lua, -2, -1);
        traversal->keys[place - 1] = (SortedKey){check_key(lua, -1), place};
        lua_rawseti(lua, KEYS, place);
    }
    qsort(traversal->keys, count, sizeof(SortedKey), game_value_compare_keys);
    lua_pushcclosure(lua, next_sorted_key, 3);
    return 1;
}
