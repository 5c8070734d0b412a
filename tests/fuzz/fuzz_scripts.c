// Scripts. The input is one's source, which is then given a join, inputs, ticks and a leave.
#include "fuzz.h"

#include "rpc/json/json.h"

// The last two sprites meet at once, and their joint breaks.
static const char *const BEFORE[][2] = {
    {"sprite.set",
     "{\"sprites\": [{\"id\": 1, \"shape\": {\"tiles\": [\"###\"], \"size\": [9, 1]}},"
     "{\"id\": 2, \"shape\": {\"box\": [1, 1]}, \"pos\": [9, 2], \"walker\": {\"up\": [0, 1]}},"
     "{\"id\": 3, \"shape\": {\"circle\": 1}, \"type\": \"dynamic\", \"data\": {\"a\": [null]}},"
     "{\"id\": 4, \"shape\": {\"circle\": 1}, \"type\": \"dynamic\", \"vel\": [0, 200]}]}"},
    {"joint.set", "{\"joints\": [{\"id\": 1, \"kind\": \"weld\", \"a\": 3, \"b\": 4, "
                  "\"break\": {\"force\": 0}}]}"},
    {"room.set", "{\"data\": {\"list\": [1, 2.5, \"three\", [], {\"deep\": [null, true]}]}}"},
    {"timer.set", "{\"name\": \"bell\", \"every\": 2}"},
};
static const char *const AFTER[][2] = {
    {"player.join", "{\"player\": 2}"},
    {"input.send", "{\"player\": 2, \"name\": \"go\", \"args\": {\"x\": 1.5, \"list\": [1, 2]}}"},
    {"input.send", "{\"player\": 2, \"name\": \"go\", \"at\": 1}"},
    {"player.leave", "{\"player\": 2, \"at\": 2}"},
};

// A refusal must change nothing.
static bool apply(Sim *sim, const char *method, const Value *map, Heap *heap) {
    Error error;
    CommandKind kind;
    command_kind_of(bytes_of(method), &kind);
    Args args = args_open(map, &error);
    Command *command = command_read(kind, &args, NULL, heap);
    uint64_t hash = sim_hash(sim);
    size_t waiting = sim_waiting_count(sim);
    bool applied = command && sim_apply(sim, command, NULL, &error);
    command_release(command);
    if (!applied) {
        check_error(&error);
        assert(sim_hash(sim) == hash && sim_waiting_count(sim) == waiting);
    }
    return applied;
}

static void apply_all(Sim *sim, const char *const (*calls)[2], size_t count, Heap *heap) {
    for (size_t i = 0; i < count; i++) {
        Document args;
        if (!document_from_json(&args, bytes_of(calls[i][1]), heap, &(Error){0}))
            abort();
        apply(sim, calls[i][0], &args.value, heap);
        document_free(&args);
    }
}

static void check_notices(const Sim *sim) {
    const NoticeArray *notices = sim_notices(sim);
    for (size_t i = 0; i < notices->count; i++) {
        const Notice *notice = &notices->items[i];
        if (notice->kind == NOTICE_FAILED)
            check_error(&notice->error);
        if (notice->kind == NOTICE_PRINT)
            assert(bytes_are_utf8((Bytes){(const char *)notice->text->bytes, notice->text->size}));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES};
    WorldSettings settings = {.rules = rules_get(RULES_NEWEST), .rate = 60, .gravity = {0, -10}};
    Sim *sim = sim_create(&heap, settings, backend_fastest());
    apply_all(sim, BEFORE, COUNT_OF(BEFORE), &heap);
    msgpack_object_kv source = {
        {MSGPACK_OBJECT_STR, {.str = {6, "source"}}},
        {MSGPACK_OBJECT_STR, {.str = {(uint32_t)size, (const char *)data}}}};
    if (apply(sim, "script.set", &(Value){MSGPACK_OBJECT_MAP, {.map = {1, &source}}}, &heap)) {
        check_notices(sim);
        apply_all(sim, AFTER, COUNT_OF(AFTER), &heap);
        uint64_t hash = sim_hash(sim);
        if (sim_tick(sim, &(Error){0})) {
            check_notices(sim);
            check_goes_on_from_snapshot(sim, &heap);
        } else {
            assert(sim_hash(sim) == hash);
        }
    }
    sim_destroy(sim);
    assert(heap.used_bytes == 0);
    return 0;
}
