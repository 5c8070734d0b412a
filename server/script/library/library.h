// All that a script can call, beside `room`. None of it is Lua's own library: that shows addresses,
// follows the locale and the C library's rounding, differs between versions, and counts no work.
#pragma once

#include "script/sandbox.h"

// Fills the globals.
void library_open(lua_State *lua);

// Each of these pushes a table of functions.
void math_open(lua_State *lua);
void string_open(lua_State *lua);
void table_open(lua_State *lua);
// Adds the metamethods that script/rewrite.c relies on. It must follow string_open.
void operators_open(lua_State *lua);

// What `#` gives for the table at `index`: a border that depends on its contents alone.
lua_Integer table_length(lua_State *lua, int index);

// These replace the value at `index` with its text, and return that. The first takes any value, and
// the second raises an argument error unless it is a string or a number.
Bytes to_text(lua_State *lua, int index);
Bytes check_text(lua_State *lua, int index);
// Adds to a buffer, within the limit on strings.
void add_text(luaL_Buffer *buffer, Bytes text);

int base_print(lua_State *lua);
int key_order_next(lua_State *lua);
int key_order_pairs(lua_State *lua);
int string_format(lua_State *lua);
int table_sort(lua_State *lua);
