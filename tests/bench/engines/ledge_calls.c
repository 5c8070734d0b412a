// Ledge for scenes that are made of calls, which it reads and applies as a server does.
#include "bench.h"
#include "engines/ledge.h"
#include "net/threads/job_pool.h"

#include <stdlib.h>

typedef struct LedgeCalls {
    Heap heap;
    Sim *sim;
    JobPool *pool;
} LedgeCalls;

static void *create(const Scene *scene) {
    LedgeCalls *ledge = bench_alloc(1, sizeof *ledge);
    ledge->sim = sim_create(&ledge->heap, ledge_settings(scene), backend_fastest());
    ledge->pool = job_pool_create((size_t)scene->threads);
    if (!ledge->sim || !ledge->pool)
        bench_fail("out of memory");
    for (int worker = 1; worker < scene->threads; worker++)
        job_pool_set_idle(ledge->pool, (size_t)worker, true);
    sim_set_hooks(ledge->sim, (SimHooks){.job_lender = job_pool_lender(ledge->pool)});
    return ledge;
}

static void destroy(void *state) {
    LedgeCalls *ledge = state;
    sim_destroy(ledge->sim);
    job_pool_destroy(ledge->pool);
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
