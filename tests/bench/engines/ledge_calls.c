// Ledge for scenes that are made of calls, which it reads and applies as a server does.
#include "bench.h"
#include "engines/ledge.h"

#include <stdlib.h>

typedef struct LedgeCalls {
    Heap heap;
    Sim *sim;
} LedgeCalls;

static void *create(const Scene *scene) {
    LedgeCalls *ledge = bench_alloc(1, sizeof *ledge);
    ledge->sim = sim_create(&ledge->heap, ledge_settings(scene), backend_fastest());
    if (!ledge->sim)
        bench_fail("out of memory");
    return ledge;
}

static void destroy(void *state) {
    LedgeCalls *ledge = state;
    sim_destroy(ledge->sim);
    free(ledge);
}

static void call(void *state, const char *method, const json_t *args) {
    LedgeCalls *ledge = state;
    CommandKind kind;
    if (!command_kind_of(bytes_of(method), &kind))
        bench_fail("%s does not change a room", method);
    char *text = json_dumps(args, JSON_COMPACT);
    if (!text)
        bench_fail("out of memory");
    Document document = ledge_parse(bytes_of(text), &ledge->heap);
    ledge_apply(ledge->sim, kind, &document.value);
    document_free(&document);
    free(text);
}

static void tick(void *state) {
    const LedgeCalls *ledge = state;
    Error error;
    if (!sim_tick(ledge->sim, &error))
        bench_fail("a tick failed: %s", error.message);
}

static uint64_t hash(void *state) {
    const LedgeCalls *ledge = state;
    return sim_hash(ledge->sim);
}

static BodyHeights body_heights(void *state) {
    const LedgeCalls *ledge = state;
    World *world = sim_world(ledge->sim);
    BodyHeights heights = {0};
    const Slot *slots = world_slots_by_id(world);
    if (!slots)
        bench_fail("out of memory");
    for (size_t i = 0; i < world_sprite_count(world); i++) {
        Slot slot = slots[i];
        if (world_traits(world, slot).type == SPRITE_DYNAMIC) {
            heights.count++;
            heights.sum += world_pose(world, slot).pos.y;
        }
    }
    return heights;
}

const Engine LEDGE_CALLS_ENGINE = {
    .name = "ledge",
    .create = create,
    .destroy = destroy,
    .call = call,
    .tick = tick,
    .hash = hash,
    .body_heights = body_heights,
};
