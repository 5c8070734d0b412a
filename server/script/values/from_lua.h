// Lua values to msgpack. A table whose keys are 1 to n is an array, any other is a map in key
// order, and room.keep is nil. These work only in a handler, and what they give lasts as long.
#pragma once

#include "codec/output.h"
#include "script/sandbox.h"

// A boolean, a number or a string as a Value, which borrows the string. False for other types.
bool scalar_from_lua(lua_State *lua, int index, Value *value);

// The arguments of a call. `subject` starts an error's message.
void args_from_lua(lua_State *lua, int index, const char *subject, Value *value);

// Encodes room.data as game_value_read would. A table that is still lazy keeps its bytes.
void data_from_lua(lua_State *lua, int index, Output *out);
