// What a script is given by the room that runs it: its calls, and a budget.
#pragma once

#include "codec/value.h"

enum {
    // In units of about one Lua instruction, or 8 bytes of memory. It is no part of the rules:
    // builds of Lua count differently, so running out must never decide a recorded result.
    SCRIPT_WORK = 2000000,
};

// The CPU time of the calling thread.
typedef int64_t CpuClock(void);

typedef struct ScriptBudget {
    int64_t work_left; // negative once it has run out
    CpuClock *clock;   // or NULL; it catches single instructions that are slow
} ScriptBudget;

typedef struct ScriptHost ScriptHost;

// A function that fails ends the handler. The bytes that one gives are msgpack, and last until the
// next is called.
struct ScriptHost {
    ScriptBudget budget;
    uint64_t tick;
    bool (*call)(ScriptHost *host, Bytes method, const Value *args, Bytes *result, Error *error);
    // Gives no bytes if there is no such sprite.
    bool (*get_sprite)(ScriptHost *host, uint32_t id, Bytes *sprite, Error *error);
    // No bytes stand for no data.
    Bytes (*get_data)(ScriptHost *host);
    bool (*set_data)(ScriptHost *host, Bytes data, Error *error);
    uint64_t (*random_bits)(ScriptHost *host);
    uint32_t (*new_id)(ScriptHost *host);
    bool (*print)(ScriptHost *host, Bytes text, Error *error); // may be NULL
    // Set by `call` when it replaces the data, so that the script drops its copy.
    bool data_replaced;
};
