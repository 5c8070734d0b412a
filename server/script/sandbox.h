// A Lua state that holds nothing but what we put in it, with its work and memory counted. Only
// script/ looks inside.
#pragma once

#include "script/host.h"
#include "script/vm_memory.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    BYTES_PER_WORK = 8, // allocated, or scanned
    STRING_MAX_BYTES = 256 << 10,
};

// The sandbox's own entries in the registry.
typedef enum RegistrySlot {
    SLOT_GAME = LUA_RIDX_LAST + 2, // the table that the script returned
    SLOT_ROOM,
    SLOT_LAZY_METATABLE,
} RegistrySlot;

// What lasts for one sandbox_run.
typedef struct SandboxRun {
    ScriptHost *host;
    Error *error;
    bool out_of_work, out_of_memory;
    bool call_was_refused;
    bool has_data;       // room.data has been read or assigned
    uint32_t sort_depth; // of table.sort within its own comparison
    bool has_stalled;
    uint32_t polls; // since the clock was read
    int64_t polled_cpu_ns, polled_work_left;
} SandboxRun;

typedef struct Sandbox {
    lua_State *lua;
    VmMemory memory;
    SandboxRun run;
} Sandbox;

static inline Sandbox *sandbox_of(lua_State *lua) {
    return *(Sandbox **)lua_getextraspace(lua);
}

// Calls `body` with `argument` as a light userdata, first making the state if there is none. Lua's
// errors become ERROR_STATE, with their line and traceback, and running out becomes ERROR_LIMIT.
bool sandbox_run(Sandbox *sandbox, ScriptHost *host, lua_CFunction body, const void *argument,
                 Error *error);
// Leaves it without a state.
void sandbox_close(Sandbox *sandbox);

// The functions below are for C functions that Lua calls, and raise Lua errors.

int sandbox_raise_out_of_work(lua_State *lua);

static inline void sandbox_charge(lua_State *lua, size_t work) {
    ScriptBudget *budget = &sandbox_of(lua)->run.host->budget;
    budget->work_left -= work < INT32_MAX ? (int64_t)work : INT32_MAX;
    if (budget->work_left < 0)
        sandbox_raise_out_of_work(lua);
}

// Charges for CPU time that the count of work has missed. Call it around anything slow.
void sandbox_poll(lua_State *lua);
// Passes on a failure of the host, with `subject` before its message.
int sandbox_raise(lua_State *lua, const char *subject, const Error *error);
// Memory that lasts until the handler returns.
void *sandbox_scratch(lua_State *lua, size_t count, size_t item_bytes);
// Call it before making a string of that size.
void sandbox_check_string_size(lua_State *lua, uint64_t size);
