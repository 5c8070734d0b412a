// A room's Lua script, and its handlers. A script holds no state: every handler call starts from
// the memory that loading left. So rooms on one thread may share it, as they share shapes.
#pragma once

#include "base/blob.h"
#include "script/host.h"

typedef struct Script Script;

// Snapshots hold the numbers of the first three.
typedef enum HandlerKind {
    HANDLER_CONTACT,
    HANDLER_CRUSHED,
    HANDLER_BROKEN,
    HANDLER_INIT,
    HANDLER_JOIN,
    HANDLER_LEAVE,
    HANDLER_TIMER,
    HANDLER_TICK,
    HANDLER_INPUT,
} HandlerKind;

// As a script spells it.
const char *handler_name(HandlerKind kind);

typedef struct HandlerCall {
    HandlerKind kind;
    const char *name; // of an input or a timer
    uint64_t player;  // of an input, a join or a leave
    Bytes value;      // msgpack: an input's arguments, a contact, a sprite's id or a joint
} HandlerCall;

// Retains the source, and does not load it yet. NULL if memory runs out.
Script *script_create(Heap *heap, Blob *source);
// These two take NULL.
Script *script_retain(Script *script);
void script_release(Script *script);
Bytes script_source(const Script *script);

// Compiles the source and runs its top level, which uses only the host's budget and `print`. Does
// nothing once it has succeeded. Fails with ERROR_INVALID, or as script_run does for a limit.
bool script_load(Script *script, ScriptHost *host, Error *error);
// False until the script is loaded.
bool script_has_handler(const Script *script, HandlerKind kind);

// Runs a handler of a loaded script, and saves its room.data. The host must undo what a failed one
// did. It fails with ERROR_STATE for the script's own error, ERROR_NOT_FOUND for an unknown input,
// and ERROR_LIMIT when the budget or memory runs out. It must not be called from inside a handler.
bool script_run(Script *script, ScriptHost *host, const HandlerCall *call, Error *error);
