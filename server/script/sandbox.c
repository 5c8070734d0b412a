// Work is counted three ways, against one budget. A hook counts instructions. The allocator counts
// bytes, so the budget bounds memory as well. Library functions count their own loops. That leaves
// single instructions that are slow, such as comparing long strings or following a chain of
// colliding keys; for those, a handler that runs long is charged for its CPU time if that is more.
#include "script/sandbox.h"

#include "script/traceback.h"

#include <string.h>

enum {
    HOOK_INSTRUCTIONS = 500,
    HOOK_STRING_BYTES = 1 << 20, // how much the instructions between two hooks may compare
    // Reading the clock is a system call, which short handlers never make.
    POLLS_PER_CLOCK_READ = 16,
    WORK_PER_CLOCK_READ = 8000,
    NS_PER_WORK = 15,
    // The most that a first long gap is charged, since it may be a stall of the machine.
    STALL_WORK = SCRIPT_WORK / 8,
    // The allocator cannot name a line, so it leaves a small overrun to the hook, which can.
    ALLOCATOR_OVERDRAFT = SCRIPT_WORK / 16,
};

int sandbox_raise_out_of_work(lua_State *lua) {
    lua_pushliteral(lua, "ran out of work or memory");
    return lua_error(lua);
}

static void charge_for_cpu_time(SandboxRun *run) {
    ScriptBudget *budget = &run->host->budget;
    int64_t cpu_ns = budget->clock();
    int64_t counted = run->polled_work_left - budget->work_left;
    int64_t missed =
        run->polled_cpu_ns > 0 ? (cpu_ns - run->polled_cpu_ns) / NS_PER_WORK - counted : 0;
    if (missed > STALL_WORK && !run->has_stalled) {
        run->has_stalled = true;
        missed = STALL_WORK;
    }
    budget->work_left -= missed > 0 ? missed : 0;
    run->polls = 0;
    run->polled_cpu_ns = cpu_ns;
    run->polled_work_left = budget->work_left;
}

void sandbox_poll(lua_State *lua) {
    SandboxRun *run = &sandbox_of(lua)->run;
    const ScriptBudget *budget = &run->host->budget;
    // A short period of the hook means long strings, and so instructions that may be very slow.
    if (budget->clock &&
        (++run->polls >= POLLS_PER_CLOCK_READ || run->polls > (uint32_t)lua_gethookcount(lua) / 8 ||
         run->polled_work_left - budget->work_left >= WORK_PER_CLOCK_READ))
        charge_for_cpu_time(run);
    sandbox_charge(lua, 0);
}

static void count_instructions(lua_State *lua, lua_Debug *frame __attribute__((unused))) {
    sandbox_charge(lua, (size_t)lua_gethookcount(lua));
    sandbox_poll(lua);
}

// One instruction can compare whole strings, so the longer they are, the sooner the hook must come.
// Lua allows a hook to be set at any moment.
static void note_string(lua_State *lua, size_t size) {
    int instructions = (int)(HOOK_STRING_BYTES / size) + 1;
    if (instructions < lua_gethookcount(lua))
        lua_sethook(lua, count_instructions, LUA_MASKCOUNT, instructions);
}

// Once it has refused it goes on refusing, so the collection that Lua then tries changes nothing.
static void *allocate(void *context, void *piece, size_t old_size, size_t size) {
    Sandbox *sandbox = context;
    SandboxRun *run = &sandbox->run;
    bool grows = size > (piece ? old_size : 0);
    if (grows) {
        ScriptBudget *budget = &run->host->budget;
        budget->work_left -= (int64_t)((size < INT32_MAX ? size : INT32_MAX) / BYTES_PER_WORK);
        if (budget->work_left < -ALLOCATOR_OVERDRAFT || run->out_of_memory)
            return NULL;
    }
    if (!piece && old_size == LUA_TSTRING && size > HOOK_STRING_BYTES / HOOK_INSTRUCTIONS)
        note_string(sandbox->lua, size);
    void *resized = vm_memory_resize(&sandbox->memory, piece, old_size, size);
    run->out_of_memory |= grows && !resized;
    return resized;
}

void *sandbox_scratch(lua_State *lua, size_t count, size_t item_bytes) {
    sandbox_charge(lua, count);
    void *piece = allocate(sandbox_of(lua), NULL, 0, count * item_bytes);
    if (!piece && count > 0) {
        lua_pushnil(lua);
        lua_error(lua);
    }
    return piece;
}

void sandbox_check_string_size(lua_State *lua, uint64_t size) {
    if (size <= STRING_MAX_BYTES)
        return;
    sandbox_of(lua)->run.out_of_work = true;
    lua_pushfstring(lua, "a string may hold at most %d bytes", STRING_MAX_BYTES);
    lua_error(lua);
}

int sandbox_raise(lua_State *lua, const char *subject, const Error *error) {
    SandboxRun *run = &sandbox_of(lua)->run;
    run->out_of_memory |= error_is_out_of_memory(error);
    run->out_of_work |= error->out_of_work;
    lua_pushfstring(lua, "%s: %s", subject, error->message);
    return lua_error(lua);
}

// Runs where the error was raised, while its stack is still there.
static int describe_error(lua_State *lua) {
    traceback_write(lua, sandbox_of(lua)->run.error);
    return 1;
}

static bool open_state(Sandbox *sandbox) {
    sandbox->lua = lua_newstate(allocate, sandbox);
    if (!sandbox->lua)
        return false;
    *(Sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    lua_sethook(sandbox->lua, count_instructions, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    return true;
}

static int call_protected(lua_State *lua, lua_CFunction body, const void *argument) {
    lua_settop(lua, 0);
    lua_pushcfunction(lua, describe_error);
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, (void *)argument);
    return lua_pcall(lua, 1, 0, 1);
}

bool sandbox_run(Sandbox *sandbox, ScriptHost *host, lua_CFunction body, const void *argument,
                 Error *error) {
    Error described = {.message = "script: ran out of work or memory"};
    SandboxRun *run = &sandbox->run;
    *run =
        (SandboxRun){.host = host, .error = &described, .polled_work_left = host->budget.work_left};
    int status = sandbox->lua || open_state(sandbox) ? call_protected(sandbox->lua, body, argument)
                                                     : LUA_ERRMEM;
    if (run->out_of_memory)
        return error_out_of_memory(error);
    run->out_of_work |= host->budget.work_left < 0;
    if (status == LUA_OK && !run->out_of_work)
        return true;
    *error = described;
    error->code = run->out_of_work ? ERROR_LIMIT : ERROR_STATE;
    error->out_of_work = run->out_of_work;
    if (run->call_was_refused) // all that follows "script:LINE"
        error->private_from = (uint16_t)(strcspn(error->message, " ") - 1);
    return false;
}

void sandbox_close(Sandbox *sandbox) {
    vm_memory_free(&sandbox->memory);
    sandbox->lua = NULL;
}
