// The table of all methods, and running a call through it.
#pragma once

#include "rpc/call.h"

extern const Method METHODS[];
extern const size_t METHOD_COUNT;

// What a session calls by itself when its client's rights have changed.
extern const Method REVIEW_VIEWS_METHOD;

// The part of a room.copy that goes to the room `from`. It needs the rights of a snapshot.
extern const Method COPY_SOURCE_METHOD;

// NULL if there is none.
const Method *method_find(Bytes name);

static inline bool method_exists(Bytes name) {
    return method_find(name) != NULL;
}

bool method_is_copy(const Method *method);
// Whether the call is well formed, and within the client's rights. If not, its error is set.
bool method_admits(Call *call);
// Whether it counts rooms or reads recordings, and so must wait until every room has reopened.
bool method_needs_every_room(const Call *call);
// Checks the client's rights, finds the room, and runs the handler.
bool method_run(Call *call);
