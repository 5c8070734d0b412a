// Turns a Lua error into one line for a client.
#pragma once

#include "base/error.h"

#include <lua.h>

// Errors name a line as "script:12:".
#define CHUNK_NAME "=script"

// For a message handler, whose argument is the error. Gives the message its line if it has none,
// and the lines that called it: "script:3: too hard (in check, from line 9 in aim, from line 20)".
void traceback_write(lua_State *lua, Error *error);

// Copies what fits of a script's text as valid UTF-8, with '?' for each byte that is not.
// Returns the size of the copy, which is terminated.
size_t printable_copy(char *copy, size_t capacity, const char *text, size_t size);
