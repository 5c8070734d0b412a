// table.sort as a merge sort. It is stable, and makes the same comparisons everywhere, so even an
// inconsistent order gives one result. Lua's own picks pivots by the clock.
#include "script/library/library.h"

#include "codec/game_value.h"
#include "script/values/from_lua.h"

enum {
    COMPARISON_WORK = 12,
    // This is the only function that calls back into Lua, so it alone could deepen the C stack.
    MAX_SORT_DEPTH = 4,
};

// The stack of table_sort.
enum {
    TABLE = 1,
    COMPARISON,
    SOURCE,
    TARGET,
};

// Compares the two values at the top of the stack: whether the upper one goes first.
static bool top_goes_first(lua_State *lua) {
    sandbox_charge(lua, COMPARISON_WORK);
    if (!lua_isnil(lua, COMPARISON)) {
        lua_pushvalue(lua, COMPARISON);
        lua_pushvalue(lua, -2);
        lua_pushvalue(lua, -4);
        lua_call(lua, 2, 1);
        bool goes_first = lua_toboolean(lua, -1);
        lua_pop(lua, 1);
        return goes_first;
    }
    Value texts[2];
    if (!scalar_from_lua(lua, -1, &texts[0]) || !scalar_from_lua(lua, -2, &texts[1]) ||
        !value_is_text(&texts[0]) || !value_is_text(&texts[1]))
        return lua_compare(lua, -1, -2, LUA_OPLT);
    sandbox_charge(lua, texts[0].via.str.size / BYTES_PER_WORK);
    return game_value_compare_keys(&texts[0], &texts[1]) < 0;
}

// Merges the runs [first, middle) and [middle, end).
static void merge(lua_State *lua, lua_Integer first, lua_Integer middle, lua_Integer end) {
    lua_Integer left = first;
    lua_Integer right = middle;
    for (lua_Integer to = first; to < end; to++) {
        lua_rawgeti(lua, SOURCE, left);
        lua_rawgeti(lua, SOURCE, right);
        bool takes_right = left == middle || (right < end && top_goes_first(lua));
        ++*(takes_right ? &right : &left);
        lua_remove(lua, takes_right ? -2 : -1);
        lua_rawseti(lua, TARGET, to);
    }
}

static void copy_items(lua_State *lua, int from, int to, lua_Integer count) {
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, from, i);
        lua_rawseti(lua, to, i);
    }
}

static lua_Integer least(lua_Integer a, lua_Integer b) {
    return a < b ? a : b;
}

int table_sort(lua_State *lua) {
    lua_Integer count = table_length(lua, TABLE);
    if (!lua_isnoneornil(lua, COMPARISON))
        luaL_checktype(lua, COMPARISON, LUA_TFUNCTION);
    SandboxRun *run = &sandbox_of(lua)->run;
    if (++run->sort_depth > MAX_SORT_DEPTH)
        return luaL_error(lua, "table.sort is nested more than %d deep", MAX_SORT_DEPTH);
    sandbox_charge(lua, (size_t)count);
    lua_settop(lua, COMPARISON);
    lua_createtable(lua, (int)count, 0);
    lua_createtable(lua, (int)count, 0);
    copy_items(lua, TABLE, SOURCE, count);
    for (lua_Integer width = 1; width < count; width *= 2) {
        for (lua_Integer first = 1; first <= count; first += 2 * width)
            merge(lua, first, least(first + width, count + 1), least(first + 2 * width, count + 1));
        lua_rotate(lua, SOURCE, 1);
    }
    copy_items(lua, SOURCE, TABLE, count);
    run->sort_depth--;
    return 0;
}
