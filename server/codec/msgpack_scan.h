// Walks msgpack that this program wrote, without building values or checking anything. msgpack-c
// can only decode a whole value, and a script reads just the parts of a large one that it uses.
#pragma once

#include "codec/value.h"

// Reads one scalar, or the header of an array or a map, which gives its size and no items.
// Returns the address of what follows.
const char *msgpack_scan(const char *at, Value *value);
// Returns the end of the whole value that starts at `at`.
const char *msgpack_skip(const char *at);
