// The `room` that every handler is given.
#pragma once

#include "codec/output.h"
#include "script/sandbox.h"

// Makes it, once.
void room_object_open(lua_State *lua);
// Pushes it, ready for a handler.
void room_object_push(lua_State *lua);
// After the handler: gives room.data to the host, if it was used. `space` is for encoding it.
void room_object_save_data(lua_State *lua, Output *space);
