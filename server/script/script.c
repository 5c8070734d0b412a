// A script is loaded once, into a Lua state of its own, and that state's memory is saved. Each
// handler call starts by putting the saved bytes back. So no global, upvalue or library table can
// carry anything to the next call, at the price of a copy that follows the script's size. The
// collector runs only while loading: a handler's garbage goes with the rest of what it did.
#include "script/script.h"

#include "codec/game_value.h"
#include "script/library/library.h"
#include "script/rewrite.h"
#include "script/room_object.h"
#include "script/traceback.h"
#include "script/values/to_lua.h"

#include <assert.h>

enum {
    HANDLER_WORK = 100,
    COPIED_BYTES_PER_WORK = 128,
    LISTED_FUNCTIONS = 20,
    STACK_SLOTS = 100, // saved with the state, so that few handlers have to grow it
};

struct Script {
    size_t references;
    Blob *source;
    Sandbox sandbox;
    bool is_loaded;
    Error load_error;  // if the source itself is at fault, so that it is not run again
    uint32_t handlers; // a bit for each kind that it has
    Output data_space;
};

const char *handler_name(HandlerKind kind) {
    static const char *const names[] = {"contact", "crushed", "broken", "init",  "join",
                                        "leave",   "timer",   "tick",   "inputs"};
    assert(kind <= HANDLER_INPUT);
    return names[kind];
}

Script *script_create(Heap *heap, Blob *source) {
    Script *script = heap_alloc(heap, 1, sizeof *script);
    if (script)
        *script =
            (Script){1, blob_retain(source), .sandbox.memory.heap = heap, .data_space.heap = heap};
    return script;
}

Script *script_retain(Script *script) {
    if (script)
        script->references++;
    return script;
}

void script_release(Script *script) {
    if (!script || --script->references > 0)
        return;
    sandbox_close(&script->sandbox);
    output_free(&script->data_space);
    blob_release(script->source);
    heap_free(script);
}

Bytes script_source(const Script *script) {
    return blob_bytes(script->source);
}

bool script_has_handler(const Script *script, HandlerKind kind) {
    return script->is_loaded && (script->handlers & 1U << kind);
}

typedef struct Loading {
    Bytes original, rewritten;
    uint32_t *handlers;
} Loading;

// Mode "t" refuses bytecode.
static bool compile(lua_State *lua, Bytes text) {
    return luaL_loadbufferx(lua, text.start, text.size, CHUNK_NAME, "t") == LUA_OK;
}

static uint32_t find_handlers(lua_State *lua, int game) {
    if (!lua_istable(lua, game))
        luaL_error(lua, "must return its table of handlers");
    uint32_t handlers = 0;
    for (HandlerKind kind = 0; kind <= HANDLER_INPUT; kind++) {
        int wanted = kind == HANDLER_INPUT ? LUA_TTABLE : LUA_TFUNCTION;
        int type = lua_getfield(lua, game, handler_name(kind));
        if (type != LUA_TNIL && type != wanted)
            luaL_error(lua, "%s must be a %s", handler_name(kind), lua_typename(lua, wanted));
        handlers |= (uint32_t)(type == wanted) << kind;
        lua_pop(lua, 1);
    }
    return handlers;
}

static bool is_handler_name(const char *name) {
    for (HandlerKind kind = 0; kind <= HANDLER_INPUT; kind++)
        if (strcmp(name, handler_name(kind)) == 0)
            return true;
    return false;
}

// They may be the script's own helpers, so this is no error. But one may be a misspelt handler.
static void print_other_functions(lua_State *lua, int game) {
    lua_newtable(lua);
    int names = lua_gettop(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, game); lua_pop(lua, 1)) {
        if (lua_isfunction(lua, -1) && lua_type(lua, -2) == LUA_TSTRING &&
            !is_handler_name(lua_tostring(lua, -2))) {
            lua_pushvalue(lua, -2);
            lua_rawseti(lua, names, ++count);
        }
    }
    if (count > 0) {
        lua_pushcfunction(lua, table_sort);
        lua_pushvalue(lua, names);
        lua_call(lua, 1, 0);
        int listed = count < LISTED_FUNCTIONS ? (int)count : LISTED_FUNCTIONS;
        luaL_checkstack(lua, listed + 2, NULL);
        lua_pushcfunction(lua, base_print);
        lua_pushliteral(lua, "not handlers, so the room will never call them:");
        for (int i = 1; i <= listed; i++)
            lua_rawgeti(lua, names, i);
        lua_call(lua, listed + 1, 0);
    }
    lua_pop(lua, 1);
}

static int run_top_level(lua_State *lua) {
    const Loading *loading = lua_touserdata(lua, 1);
    values_open(lua);
    library_open(lua);
    room_object_open(lua);
    if (!compile(lua, loading->rewritten)) {
        // The original's error quotes the author's own tokens.
        if (compile(lua, loading->original))
            lua_pop(lua, 1);
        return lua_error(lua);
    }
    lua_call(lua, 0, 1);
    *loading->handlers = find_handlers(lua, lua_gettop(lua));
    print_other_functions(lua, lua_gettop(lua));
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_GAME);
    // Finishes the collector's cycle, so that no write barrier has work to do later.
    lua_gc(lua, LUA_GCCOLLECT);
    lua_gc(lua, LUA_GCSTOP);
    luaL_checkstack(lua, STACK_SLOTS, NULL);
    return 0;
}

bool script_load(Script *script, ScriptHost *host, Error *error) {
    if (script->is_loaded)
        return true;
    if (script->load_error.code != ERROR_NONE) {
        *error = script->load_error;
        return false;
    }
    Sandbox *sandbox = &script->sandbox;
    Output rewritten = {.heap = sandbox->memory.heap};
    Bytes source = rewrite_skip_preamble(script_source(script));
    script->is_loaded =
        rewrite_operators(source, &rewritten, error) &&
        sandbox_run(sandbox, host, run_top_level,
                    &(Loading){source, output_bytes(&rewritten), &script->handlers}, error) &&
        (vm_memory_save(&sandbox->memory) || error_out_of_memory(error));
    output_free(&rewritten);
    if (script->is_loaded)
        return true;
    sandbox_close(sandbox);
    if (error->code != ERROR_LIMIT) {
        error->code = ERROR_INVALID;
        script->load_error = *error;
    }
    return false;
}

typedef struct Running {
    Script *script;
    const HandlerCall *call;
    bool *is_unknown;
} Running;

// Returns how many it pushed.
static int push_arguments(lua_State *lua, const HandlerCall *call) {
    int top = lua_gettop(lua);
    room_object_push(lua);
    if (call->kind == HANDLER_INPUT || call->kind == HANDLER_JOIN || call->kind == HANDLER_LEAVE)
        lua_pushinteger(lua, (lua_Integer)call->player);
    if (call->kind == HANDLER_TIMER)
        lua_pushstring(lua, call->name);
    if (call->value.size > 0)
        push_msgpack(lua, call->value);
    else if (call->kind == HANDLER_INPUT)
        lua_newtable(lua);
    return lua_gettop(lua) - top;
}

static int run_handler(lua_State *lua) {
    const Running *running = lua_touserdata(lua, 1);
    const HandlerCall *call = running->call;
    size_t copied_bytes = sandbox_of(lua)->memory.saved_bytes;
    sandbox_charge(lua, HANDLER_WORK + copied_bytes / COPIED_BYTES_PER_WORK);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_GAME);
    if (lua_getfield(lua, -1, handler_name(call->kind)) == LUA_TTABLE)
        lua_getfield(lua, -1, call->name);
    *running->is_unknown = !lua_isfunction(lua, -1);
    if (*running->is_unknown)
        return 0;
    lua_call(lua, push_arguments(lua, call), 0);
    room_object_save_data(lua, &running->script->data_space);
    return 0;
}

bool script_run(Script *script, ScriptHost *host, const HandlerCall *call, Error *error) {
    assert(script->is_loaded);
    bool is_unknown = false;
    vm_memory_restore(&script->sandbox.memory);
    bool ran = sandbox_run(&script->sandbox, host, run_handler,
                           &(Running){script, call, &is_unknown}, error);
    vm_memory_trim(&script->sandbox.memory);
    if (!ran || !is_unknown)
        return ran;
    assert(call->kind == HANDLER_INPUT);
    return error_set(error, ERROR_NOT_FOUND, "name: the script has no input \"%s\"",
                     bytes_excerpt(bytes_of(call->name)).text);
}
