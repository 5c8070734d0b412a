// Puts into words where two decoded values first differ.
#pragma once

#include "codec/value.h"

// The value of a key in a map, or NULL. `map` may be any value.
const Value *value_at_key(const Value *map, const Value *key);

// The values must differ, and either may be NULL for one that is not there. The message has no path
// yet, as a reader's error: "shape.circle: is 2, not 1", or ": is missing".
void value_difference(const Value *found, const Value *wanted, Error *words);
