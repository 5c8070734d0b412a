// The table of all methods, and running a call through it.
#pragma once

#include "rpc/call.h"

extern const Method METHODS[];
extern const size_t METHOD_COUNT;

// What a session calls by itself when its client's rights have changed.
extern const Method REVIEW_VIEWS_METHOD;

// NULL if there is none.
const Method *method_find(Bytes name);

static inline bool method_exists(Bytes name) {
    return method_find(name) != NULL;
}

// Checks the client's rights, finds the room, and runs the handler.
bool method_run(Call *call);
