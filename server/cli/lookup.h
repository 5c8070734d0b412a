// Finding things in a decoded value whose form is not known. Each accepts a NULL value.
#pragma once

#include "codec/output.h"

// Empty for anything but `str` and `bin`.
Bytes text_or_empty(const Value *value);

// These three are NULL if there is no such thing.
const Value *lookup_key(const Value *map, Bytes key);
const Value *lookup_field(const Value *map, const char *key);
// The path is keys and indexes with dots between them, as in "sprites.0.pos".
const Value *lookup_path(const Value *value, Bytes path);

// Takes what comes before the first dot off the path, with the dot.
Bytes path_take_first(Bytes *path);
