// A reference is a map of one key, such as {"$file": "golf.lua"}, that stands for another value.
#pragma once

#include "codec/output.h"

typedef struct Replacer {
    const char *key;
    // Writes what a reference stands for. `target` is the value of its key.
    bool (*write)(const void *context, const Value *target, Output *out, Error *error);
    const void *context;
} Replacer;

// Writes the value, with each reference that has the replacer's key replaced.
bool references_replace(const Value *value, const Replacer *replacer, Output *out, Error *error);
