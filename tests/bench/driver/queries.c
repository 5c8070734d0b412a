// Rays in a scene that has been running for a while: alone, and with a write before each.
#include "bench.h"
#include "engines/ledge.h"
#include "support/random.h"

#include <stdlib.h>

#define RAY_LENGTH 500.0

enum {
    RAYS = 100000,
    RAYS_PER_TICK = 5000,
    WRITES = 1000,
    TICKS_BEFORE_WRITES = 60,
};

typedef struct Ray {
    Vec2 from, shift;
} Ray;

// They start anywhere among the sprites and point anywhere. The caller frees them.
static Ray *random_rays(const Scene *scene, size_t count) {
    Box area = {scene->sprites[0].pos, scene->sprites[0].pos};
    for (size_t i = 1; i < scene->count; i++)
        area = box_union(area, (Box){scene->sprites[i].pos, scene->sprites[i].pos});
    Random random = {.seed = 1};
    Ray *rays = bench_alloc(count, sizeof *rays);
    for (size_t i = 0; i < count; i++) {
        double angle = random_between(&random, -PI, PI);
        rays[i].from.x = random_between(&random, area.min.x, area.max.x);
        rays[i].from.y = random_between(&random, area.min.y, area.max.y);
        rays[i].shift = (Vec2){RAY_LENGTH * cos(angle), RAY_LENGTH * sin(angle)};
    }
    return rays;
}

static double cast_singly(const Engine *engine, void *state, const Ray *rays) {
    double fractions = 0;
    for (size_t i = 0; i < RAYS_PER_TICK; i++)
        fractions += engine->cast_ray(state, rays[i].from, rays[i].shift);
    return fractions;
}

static double cast_in_bulk(const Engine *engine, void *state, const Ray *rays) {
    static PackedRay packed[RAYS_PER_TICK];
    for (size_t i = 0; i < RAYS_PER_TICK; i++) {
        Vec2 to = vec_add(rays[i].from, rays[i].shift);
        packed[i] =
            (PackedRay){(float)rays[i].from.x, (float)rays[i].from.y, (float)to.x, (float)to.y};
    }
    return engine->cast_rays(state, packed, RAYS_PER_TICK);
}

// Ticks come between the batches, so that an index that is tidied by the first ray pays for it.
static void time_rays(char **arguments, bool in_bulk) {
    Scene scene = scene_read(arguments[1]);
    const Engine *engine = engine_find(arguments[0], &scene);
    if (!engine->cast_ray)
        bench_fail("%s casts no rays in this scene", engine->name);
    Ray *rays = random_rays(&scene, RAYS);
    void *state = engine->create(&scene);

    double total_ms = 0;
    double fractions = 0;
    for (size_t first = 0; first < RAYS; first += RAYS_PER_TICK) {
        engine->tick(state);
        double start_ms = bench_now_ms();
        fractions += (in_bulk && engine->cast_rays ? cast_in_bulk : cast_singly)(engine, state,
                                                                                 rays + first);
        total_ms += bench_now_ms() - start_ms;
    }

    bench_print("ray_us", 1e3 * total_ms / RAYS);
    bench_print("mean_fraction", fractions / RAYS);
    engine->destroy(state);
    free(rays);
    scene_free(&scene);
}

void measure_rays(char **arguments) {
    time_rays(arguments, false);
}

void measure_bulk_rays(char **arguments) {
    time_rays(arguments, true);
}

// Each write teleports a sprite, from wherever it was, into the path of the ray that follows.
void measure_writes(char **arguments) {
    Scene scene = scene_read(arguments[0]);
    Ray *rays = random_rays(&scene, WRITES);
    Ledge *ledge = ledge_create(&scene);
    ledge_tick(ledge);
    bench_print("tick_ms", ledge_time_ticks_ms(ledge, TICKS_BEFORE_WRITES));

    double start_ms = bench_now_ms();
    for (size_t i = 0; i < WRITES; i++) {
        uint32_t id = scene.sprites[i * scene.count / WRITES].id;
        Sprite sprite = world_sprite(ledge->world, world_find(ledge->world, id));
        sprite.pos = vec_add_scaled(rays[i].from, rays[i].shift, 0.5);
        ledge_put(ledge, &sprite);
        if (LEDGE_ENGINE.cast_ray(ledge, rays[i].from, rays[i].shift) > 0.55)
            bench_fail("a ray missed the sprite that was just put in its way");
    }
    bench_print("writes_and_rays_ms", bench_now_ms() - start_ms);
    ledge_destroy(ledge);
    free(rays);
    scene_free(&scene);
}
