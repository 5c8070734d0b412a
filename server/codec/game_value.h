// A game's own values: a room's data, an input's arguments and a message's data. They are kept in
// one canonical encoding, so that equal values give equal bytes whichever client sent them: keys
// are in order, and bytes are a `str` exactly if they are UTF-8.
#pragma once

#include "base/blob.h"
#include "codec/output.h"

enum {
    GAME_VALUE_MAX_DEPTH = 20, // a message may have 32 levels, and others wrap the value
};

// Lua tells 2 from 2.0, and many clients cannot.
typedef enum WholeFloats {
    WHOLE_FLOATS_TO_INTEGERS, // for what a call brings
    WHOLE_FLOATS_KEPT,        // for what a script saved
} WholeFloats;

// NULL on failure, with an error that has no path yet. Numbers must be finite, keys must be text or
// whole numbers, and extensions are refused.
Blob *game_value_read(const Value *value, WholeFloats floats, size_t max_bytes, Heap *heap,
                      Error *error);

// The order of keys, for qsort: false, true, numbers upwards, then text byte by byte. It takes the
// addresses of Values, or of structs that start with one.
int game_value_compare_keys(const void *left, const void *right);

void game_value_sort_pairs(msgpack_object_kv *pairs, size_t count);

static inline Bytes blob_bytes(const Blob *blob) {
    return blob ? (Bytes){(const char *)blob->bytes, blob->size} : (Bytes){"", 0};
}
