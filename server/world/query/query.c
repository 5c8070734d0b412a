#include "world/query/query.h"

#include "geometry/casts/ray_cast.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/state.h"
#include "world/world.h"

#include <float.h>
#include <stdlib.h>

enum {
    SPRITE_WORK = 16,
};

// The shape that a sweep or an overlap query was given.
typedef struct Placed {
    const Shape *shape;
    Pose pose;
    Path path;
} Placed;

typedef struct Query Query;

// Fills in the hit, but for its id. False if the sprite does not answer.
typedef bool QueryTest(Query *query, const QuerySprite *sprite, QueryHit *hit);

struct Query {
    World *world;
    const QueryFilter *filter;
    QueryHits *hits;
    Error *error;
    QueryTest *test;
    QueryCast cast;
    union {
        const Ray *ray; // a point is its start
        const Placed *placed;
    };
    int64_t work_left;   // during a test
    int64_t work_spent;  // unless the filter keeps the count
    int64_t search_work; // a unit of work for each sprite that a search came near
    bool failed;
};

static int compare_ids(const void *left, const void *right) {
    const QueryHit *a = left;
    const QueryHit *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static int compare_fractions(const void *left, const void *right) {
    const QueryHit *a = left;
    const QueryHit *b = right;
    if (a->hit.fraction != b->hit.fraction)
        return a->hit.fraction > b->hit.fraction ? 1 : -1;
    return compare_ids(a, b);
}

static void test_sprite(Query *query, const QuerySprite *sprite) {
    QueryHits *hits = query->hits;
    QueryHit hit;
    hit.id = sprite->id;
    hit.shape = sprite->shape;
    hit.pose = sprite->pose;
    if (query->failed || ids_contain(&query->filter->ignore, sprite->id))
        return;
    int64_t *shared_work = query->filter->work_left;
    int64_t allowed = shared_work ? *shared_work : LIMIT_QUERY_WORK - query->work_spent;
    query->work_left = allowed - SPRITE_WORK;
    bool answers = query->test(query, sprite, &hit);
    query->work_spent += allowed - query->work_left;
    if (shared_work)
        *shared_work = query->work_left;
    if (query->work_left <= 0)
        query->failed = !error_set(
            query->error, ERROR_LIMIT,
            "too much work: it passes too many parts of sprite %u and others", sprite->id);
    else if (!answers)
        return;
    else if (query->cast.all || hits->count == 0)
        query->failed =
            !(array_push(world_heap(query->world), hits, hit) || error_out_of_memory(query->error));
    else if (compare_fractions(&hit, hits->items) < 0)
        hits->items[0] = hit;
}

static bool visit_slot(void *context, Slot slot) {
    Query *query = context;
    const QueryOverlay *overlay = query->filter->overlay;
    const Sprites *sprites = &query->world->sprites;
    const SpriteHeader *header = &sprites->header[slot];
    QuerySprite sprite = {header->id, .shape = sprites->traits_ref[slot].shape,
                          sprites->pose[slot]};
    if (header->flags & IS_LEDGE)
        sprite.one_way = world_profile(query->world, slot)->one_way;
    shape_prefetch(sprite.shape);
    if (world_profile(query->world, slot)->layer != 0 &&
        (!overlay || !ids_contain(&overlay->hidden, sprite.id)))
        test_sprite(query, &sprite);
    return !query->failed;
}

static double fraction_wanted(const Query *query) {
    return query->cast.all || query->hits->count == 0 ? 1 : query->hits->items[0].hit.fraction;
}

static double visit_slot_for_sweep(void *query, Slot slot) {
    visit_slot(query, slot);
    return fraction_wanted(query);
}

static double visit_slot_for_ray(void *context, Slot slot) {
    Query *query = context;
    const Sprites *sprites = &query->world->sprites;
    __builtin_prefetch(&sprites->traits_ref[slot].shape);
    double reach = sprites->header[slot].reach * (1 + FLT_EPSILON);
    if (ray_passes(query->ray, fraction_wanted(query), sprites->pose[slot].pos, reach))
        visit_slot(query, slot);
    query->search_work++;
    return fraction_wanted(query);
}

static bool visit_past_sprite(void *context, uint32_t index) {
    Query *query = context;
    test_sprite(query, &query->filter->overlay->sprites.items[index]);
    return !query->failed;
}

static double visit_past_sprite_on_path(void *query, uint32_t index) {
    visit_past_sprite(query, index);
    return fraction_wanted(query);
}

static bool finish(const Query *query, int (*compare)(const void *, const void *)) {
    if (query->hits->count > 1)
        qsort(query->hits->items, query->hits->count, sizeof(QueryHit), compare);
    // One query cannot have much more of this than the room has sprites, but a batch can.
    int64_t *shared_work = query->filter->work_left;
    if (!query->failed && shared_work && (*shared_work -= query->search_work) <= 0)
        return error_set(query->error, ERROR_LIMIT, "too much work: it passes too many sprites");
    return !query->failed;
}

static bool search_box(Query *query, Box box) {
    query->hits->count = 0;
    query->cast.all = true;
    broad_phase_query_box(query->world, box, query->filter->mask, visit_slot, query);
    if (query->filter->overlay)
        overlay_search(query->filter->overlay, query->world->heap, query->world->backend, box,
                       query->filter->mask, visit_past_sprite, query);
    return finish(query, compare_ids);
}

static bool search_path(Query *query, Box box, Vec2 shift, BroadPhaseCastVisitor *visit) {
    query->hits->count = 0;
    broad_phase_cast(query->world, box, shift, query->filter->mask, visit, query);
    if (query->filter->overlay)
        overlay_cast(query->filter->overlay, query->world->heap, query->world->backend, box, shift,
                     query->filter->mask, visit_past_sprite_on_path, query);
    return finish(query, compare_fractions);
}

static bool test_point(Query *query, const QuerySprite *sprite, QueryHit *hit) {
    hit->hit = (Hit){.point = query->ray->from};
    return shape_contains(sprite->shape, sprite->pose, query->ray->from);
}

static bool test_ray(Query *query, const QuerySprite *sprite, QueryHit *hit) {
    Ray ray = *query->ray;
    ray.facing = ledge_facing(sprite->one_way, sprite->pose.rot);
    ray.work_left = &query->work_left;
    if (test_point(query, sprite, hit)) {
        hit->hit.normal = vec_sub((Vec2){0, 0}, ray.direction);
        if (query->cast.inside || vec_is_zero(ray.facing))
            return query->cast.inside;
    }
    return shape_ray(sprite->shape, sprite->pose, &ray, &hit->hit);
}

static bool test_overlap(Query *query, const QuerySprite *sprite, QueryHit *hit) {
    const Placed *own = query->placed;
    return shapes_overlap_within(own->shape, own->pose, sprite->shape, sprite->pose,
                                 &query->work_left, &hit->overlap);
}

static bool test_sweep(Query *query, const QuerySprite *sprite, QueryHit *hit) {
    const Placed *own = query->placed;
    Vec2 facing = ledge_facing(sprite->one_way, sprite->pose.rot);
    Overlap overlap;
    if (query->cast.inside && shapes_overlap_within(own->shape, own->pose, sprite->shape,
                                                    sprite->pose, &query->work_left, &overlap)) {
        hit->hit = (Hit){0, overlap.normal, overlap.points[0]};
        return true;
    }
    if (!query->cast.inside && vec_is_zero(facing) &&
        shapes_overlap_within(own->shape, own->pose, sprite->shape, sprite->pose, &query->work_left,
                              NULL))
        return false;
    Path still = {.start = sprite->pose.pos, .angle = rot_angle(sprite->pose.rot)};
    return shapes_sweep_within(own->shape, &own->path, sprite->shape, &still, facing,
                               &query->work_left, &hit->hit);
}

bool query_ray(World *world, const QueryFilter *filter, Vec2 from, Vec2 to, QueryCast cast,
               QueryHits *hits, Error *error) {
    Vec2 shift = vec_sub(to, from);
    Ray ray = ray_of(from, shift);
    Query query = {world, filter, hits, error, test_ray, cast, .ray = &ray};
    return search_path(&query, (Box){from, from}, shift, visit_slot_for_ray);
}

bool query_sweep(World *world, const QueryFilter *filter, const Shape *shape, Vec2 pos,
                 double angle, Vec2 by, QueryCast cast, QueryHits *hits, Error *error) {
    Placed placed = {shape, pose_of(pos, angle), path_straight(pos, angle, by)};
    Query query = {world, filter, hits, error, test_sweep, cast, .placed = &placed};
    return search_path(&query, box_placed(shape->bounds, placed.pose), by, visit_slot_for_sweep);
}

bool query_point(World *world, const QueryFilter *filter, Vec2 point, QueryHits *hits,
                 Error *error) {
    Query query = {world, filter, hits, error, test_point, .ray = &(Ray){.from = point}};
    return search_box(&query, (Box){point, point});
}

bool query_overlap(World *world, const QueryFilter *filter, const Shape *shape, Pose pose,
                   QueryHits *hits, Error *error) {
    Query query = {world, filter,       hits,
                   error, test_overlap, .placed = &(Placed){shape, .pose = pose}};
    return search_box(&query, box_placed(shape->bounds, pose));
}
