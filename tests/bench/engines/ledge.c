#include "engines/ledge.h"

#include "bench.h"
#include "dynamics/step.h"

#include <stdlib.h>
#include <string.h>

void ledge_put(Ledge *ledge, const Sprite *sprite) {
    Error error;
    if (!world_put(ledge->world, sprite, &error))
        bench_fail("sprite %u: %s", sprite->id, error.message);
    world_commit(ledge->world);
}

void ledge_add(Ledge *ledge, Sprite sprite, const ShapeDef *def) {
    Error error;
    sprite.traits.shape = shape_create(&ledge->heap, def, &error);
    if (!sprite.traits.shape)
        bench_fail("sprite %u: %s", sprite.id, error.message);
    ledge_put(ledge, &sprite);
    shape_release(sprite.traits.shape);
    ledge->last_id = sprite.id;
}

static void add_scene_sprite(Ledge *ledge, const SceneSprite *given) {
    Sprite sprite = sprite_default(given->id);
    sprite.pos = given->pos;
    sprite.angle = given->angle;
    sprite.vel = given->vel;
    sprite.spin = given->spin;
    sprite.traits.type = given->type;
    sprite.traits.friction = given->friction;
    ShapeDef def = {.kind = given->kind,
                    .radius = given->radius,
                    .size = given->size,
                    .count = given->corner_count,
                    .points = given->corner_count ? given->corners : NULL};
    ledge_add(ledge, sprite, &def);
}

WorldSettings ledge_settings(const Scene *scene) {
    return (WorldSettings){.rules = rules_get(RULES_NEWEST),
                           .rate = SCENE_RATE,
                           .gravity = scene->gravity,
                           .sleep = scene->sleep};
}

Ledge *ledge_create(const Scene *scene) {
    Ledge *ledge = bench_alloc(1, sizeof *ledge);
    ledge->world = world_create(&ledge->heap, ledge_settings(scene), backend_fastest());
    if (!ledge->world)
        bench_fail("out of memory");
    ledge->packs_reports = !scene->dynamic;
    for (size_t i = 0; i < scene->count; i++)
        add_scene_sprite(ledge, &scene->sprites[i]);
    return ledge;
}

void ledge_destroy(Ledge *ledge) {
    array_free(&ledge->hits);
    world_destroy(ledge->world);
    free(ledge->packed);
    free(ledge);
}

static void pack_reports(Ledge *ledge) {
    size_t bound = report_bound(ledge->world);
    if (bound > ledge->packed_capacity) {
        ledge->packed_capacity = 2 * bound;
        ledge->packed = bench_resize(ledge->packed, 2 * bound, sizeof *ledge->packed);
    }
    ReportReader reader = report_reader(ledge->world, REPORT_TICK);
    Report report;
    for (size_t i = 0; report_next(&reader, &report); i++)
        report_pack(ledge->world, &report, &ledge->packed[i]);
}

void ledge_tick(Ledge *ledge) {
    Error error;
    if (!world_step(ledge->world, &error))
        bench_fail("a tick failed: %s", error.message);
    if (ledge->packs_reports)
        pack_reports(ledge);
}

double ledge_time_ticks_ms(Ledge *ledge, int ticks) {
    double start_ms = bench_now_ms();
    for (int i = 0; i < ticks; i++)
        ledge_tick(ledge);
    return (bench_now_ms() - start_ms) / ticks;
}

static void *create(const Scene *scene) {
    return ledge_create(scene);
}

static void destroy(void *state) {
    ledge_destroy(state);
}

static void tick(void *state) {
    ledge_tick(state);
}

static uint64_t hash(void *state) {
    const Ledge *ledge = state;
    return world_hash(ledge->world);
}

static double cast_ray(void *state, Vec2 from, Vec2 shift) {
    Ledge *ledge = state;
    QueryFilter filter = {.mask = UINT32_MAX};
    Error error;
    if (!query_ray(ledge->world, &filter, from, vec_add(from, shift), (QueryCast){0}, &ledge->hits,
                   &error))
        bench_fail("%s", error.message);
    return ledge->hits.count ? ledge->hits.items[0].hit.fraction : 1;
}

static double cast_rays(void *state, const PackedRay *rays, size_t count) {
    Ledge *ledge = state;
    PackedHit *hits = memcpy(bench_alloc(count, sizeof *hits), rays, count * sizeof *rays);
    Error error;
    if (!query_rays(ledge->world, &(QueryFilter){.mask = UINT32_MAX}, hits, count, &error))
        bench_fail("%s", error.message);
    double fractions = 0;
    for (size_t i = 0; i < count; i++)
        fractions += hits[i].fraction;
    free(hits);
    return fractions;
}

// The peers do not sweep, so a contact that came and went within the tick is left out.
static size_t count_overlaps(void *state) {
    const Ledge *ledge = state;
    ReportReader reader = report_reader(ledge->world, REPORT_CURRENT);
    Report report;
    size_t count = 0;
    while (report_next(&reader, &report))
        count++;
    return count;
}

static Vec2 last_sprite_pos(void *state) {
    const Ledge *ledge = state;
    return world_pose(ledge->world, world_find(ledge->world, ledge->last_id)).pos;
}

const Engine LEDGE_ENGINE = {
    .name = "ledge",
    .runs_kinematic = true,
    .runs_dynamic = true,
    .create = create,
    .destroy = destroy,
    .tick = tick,
    .hash = hash,
    .cast_ray = cast_ray,
    .cast_rays = cast_rays,
    .count_overlaps = count_overlaps,
    .last_sprite_pos = last_sprite_pos,
};

Sim *ledge_sim(const Ledge *ledge, const Scene *scene, Heap *heap) {
    Sim *sim = sim_create(heap, world_settings(ledge->world), backend_fastest());
    for (size_t i = 0; sim && scene && i < scene->count; i++) {
        Sprite sprite = world_sprite(ledge->world, world_find(ledge->world, scene->sprites[i].id));
        if (!world_put(sim_world(sim), &sprite, &(Error){0}))
            bench_fail("out of memory");
        world_commit(sim_world(sim));
    }
    if (!sim)
        bench_fail("out of memory");
    return sim;
}

void ledge_apply(Sim *sim, CommandKind kind, const Value *map) {
    Error error;
    Args args = args_open(map, &error);
    Command *command = command_read(kind, &args, NULL, world_heap(sim_world(sim)));
    if (!command || !sim_apply(sim, command, NULL, &error))
        bench_fail("%s", error.message);
    command_release(command);
}

Document ledge_parse(Bytes text, Heap *heap) {
    Document document;
    Error error;
    if (!document_from_json(&document, text, heap, &error))
        bench_fail("%s", error.message);
    return document;
}
