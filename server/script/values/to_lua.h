// msgpack to Lua values. A nil in an array becomes room.keep, so that the array keeps its length.
#pragma once

#include "script/sandbox.h"

// A table that has not been decoded yet: it is empty, and its metatable fills it at first use.
typedef struct LazyTable {
    Bytes bytes;
    int depth; // how many tables it was inside
} LazyTable;

// Makes the metatable of lazy tables.
void values_open(lua_State *lua);

// The bytes must be one value that this program wrote.
void push_msgpack(lua_State *lua, Bytes bytes);
// The same with lazy tables, so that a large value costs little where little of it is used.
// It works only in a handler.
void push_msgpack_lazily(lua_State *lua, Bytes bytes);

void push_keep(lua_State *lua);
bool is_keep(lua_State *lua, int index);

// NULL unless the table at `index` is lazy.
const LazyTable *lazy_table_at(lua_State *lua, int index);
// Raises an error unless it is a table, and fills it if it is lazy. Call it before any raw access.
void check_table(lua_State *lua, int index);
