// Rays go in batches, and each stage is done for the whole batch before the next: find every ray's
// next sprite, fetch the sprites, fetch their shapes, test them. So the waits for memory overlap.
#include "world/query/rays.h"

#include "geometry/casts/ray_cast.h"
#include "world/broad_phase/broad_phase.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/broad_phase/tree_rays.h"
#include "world/state.h"

#include <float.h>
#include <string.h>

_Static_assert(sizeof(PackedRay) == 16 && sizeof(PackedHit) == 16, "a hit replaces its ray");

enum {
    SPRITE_WORK = 16,
};

typedef struct BatchRay {
    TreeRay in_tree;
    Ray ray;
    uint32_t id; // of the nearest hit so far, or 0
    double fraction;
    Vec2 normal;
} BatchRay;

typedef struct Batch {
    World *world;
    const QueryFilter *filter; // its `work_left` is set, and all the rays share it
    size_t count;
    BatchRay rays[TREE_RAY_BATCH];
} Batch;

static void start_ray(Batch *batch, BatchRay *own, PackedRay packed) {
    Vec2 from = {packed.from_x, packed.from_y};
    Vec2 shift = vec_sub((Vec2){packed.to_x, packed.to_y}, from);
    TreeCast cast = tree_cast_of((Box){from, from}, shift, batch->filter->mask);
    own->in_tree.x = slab_of(cast.bounds.min_x, cast.bounds.max_x, cast.shift_x);
    own->in_tree.y = slab_of(cast.bounds.min_y, cast.bounds.max_y, cast.shift_y);
    own->in_tree.limit = 1;
    own->ray.from = from;
    own->ray.direction = vec_unit(shift);
    own->ray.length = vec_length(shift);
    own->ray.work_left = batch->filter->work_left;
    own->id = 0;
    own->fraction = 1;
    own->normal = (Vec2){0, 0};
}

static void test_sprite(const Batch *batch, BatchRay *own) {
    const World *world = batch->world;
    Slot slot = own->in_tree.value;
    const SpriteHeader *header = &world->sprites.header[slot];
    const Traits *traits = world_profile(world, slot);
    const Shape *shape = world->sprites.traits_ref[slot].shape;
    Pose pose = world->sprites.pose[slot];
    if (traits->layer == 0 || ids_contain(&batch->filter->ignore, header->id))
        return;
    own->ray.facing = ledge_facing(traits->one_way, pose.rot);
    Hit hit;
    if ((vec_is_zero(own->ray.facing) && shape_contains(shape, pose, own->ray.from)) ||
        !shape_ray(shape, pose, &own->ray, &hit))
        return;
    if (own->id == 0 || hit.fraction < own->fraction ||
        (hit.fraction == own->fraction && header->id < own->id)) {
        own->id = header->id;
        own->fraction = hit.fraction;
        own->normal = hit.normal;
        own->in_tree.limit = (float)hit.fraction;
    }
}

// Tests each ray against the sprite that it has reached.
static void test_sprites(Batch *batch, TreeRay *const *reached, size_t count) {
    const Sprites *sprites = &batch->world->sprites;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&sprites->header[reached[i]->value]);
        __builtin_prefetch(&sprites->pose[reached[i]->value]);
        __builtin_prefetch(&sprites->traits_ref[reached[i]->value]);
    }
    BatchRay *near[TREE_RAY_BATCH];
    size_t near_count = 0;
    for (size_t i = 0; i < count; i++) {
        Slot slot = reached[i]->value;
        BatchRay *own = near[near_count] = CONTAINER_OF(reached[i], BatchRay, in_tree);
        bool passes = ray_passes(&own->ray, own->fraction, sprites->pose[slot].pos,
                                 sprites->header[slot].reach * (1 + FLT_EPSILON));
        near_count += passes ? 1 : 0;
    }
    for (size_t i = 0; i < near_count; i++)
        shape_prefetch(sprites->traits_ref[near[i]->in_tree.value].shape);
    for (size_t i = 0; i < near_count; i++)
        test_sprite(batch, near[i]);
    *batch->filter->work_left -= SPRITE_WORK * (int64_t)count;
}

static void cast_through(Batch *batch, Tree *tree) {
    Backend backend = batch->world->backend;
    TreeRay *going[TREE_RAY_BATCH];
    size_t count = tree->count > 0 ? batch->count : 0;
    for (size_t i = 0; i < count; i++) {
        going[i] = &batch->rays[i].in_tree;
        KERNEL_FOR(backend, tree_ray_start)(tree, going[i]);
    }
    while (count > 0 && *batch->filter->work_left > 0) {
        count = KERNEL_FOR(backend, tree_rays_advance)(tree, batch->filter->mask, going, count);
        test_sprites(batch, going, count);
    }
}

// The sprites of a past tick are not in the broad phase, so each ray is an ordinary query.
static bool cast_in_the_past(Batch *batch, const char *records, Error *error) {
    QueryHits hits = {0};
    bool cast = true;
    for (size_t i = 0; cast && i < batch->count; i++) {
        PackedRay ray;
        memcpy(&ray, records + i * sizeof ray, sizeof ray);
        cast = query_ray(batch->world, batch->filter, (Vec2){ray.from_x, ray.from_y},
                         (Vec2){ray.to_x, ray.to_y}, (QueryCast){0}, &hits, error);
        if (hits.count > 0) {
            batch->rays[i].id = hits.items[0].id;
            batch->rays[i].fraction = hits.items[0].hit.fraction;
            batch->rays[i].normal = hits.items[0].hit.normal;
        }
    }
    array_free(&hits);
    return cast;
}

static bool cast_batch(Batch *batch, char *records, Error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        PackedRay ray;
        memcpy(&ray, records + i * sizeof ray, sizeof ray);
        start_ray(batch, &batch->rays[i], ray);
    }
    if (!batch->filter->overlay) {
        broad_phase_prepare_search(batch->world);
        cast_through(batch, &batch->world->broad_phase.static_tree);
        cast_through(batch, &batch->world->broad_phase.moving_tree);
    } else if (!cast_in_the_past(batch, records, error)) {
        return false;
    }
    for (size_t i = 0; i < batch->count; i++) {
        const BatchRay *own = &batch->rays[i];
        PackedHit hit = {own->id, (float)own->fraction, (float)own->normal.x + 0.0F,
                         (float)own->normal.y + 0.0F};
        memcpy(records + i * sizeof hit, &hit, sizeof hit);
    }
    return *batch->filter->work_left > 0 ||
           error_set(error, ERROR_LIMIT,
                     "the rays pass too many sprites and parts; ask about fewer at a time");
}

bool query_rays(World *world, const QueryFilter *filter, void *records, size_t count,
                Error *error) {
    int64_t own_work = LIMIT_QUERY_WORK;
    QueryFilter shared = *filter;
    shared.work_left = filter->work_left ? filter->work_left : &own_work;
    Batch batch = {world, .filter = &shared};
    for (size_t first = 0; first < count; first += batch.count) {
        batch.count = count - first < TREE_RAY_BATCH ? count - first : TREE_RAY_BATCH;
        if (!cast_batch(&batch, (char *)records + first * sizeof(PackedRay), error))
            return false;
    }
    return true;
}
