#include "world/query.h"

#include "geometry/ray.h"
#include "world/nearby.h"

#include <stdlib.h>

typedef struct Query Query;

// Fills in the hit, but for its id. False if the sprite does not answer.
typedef bool QueryTest(const Query *query, const QuerySprite *sprite, QueryHit *hit);

struct Query {
    World *world;
    const QueryFilter *filter;
    QueryHits *hits;
    QueryTest *test;
    QueryCast cast;
    bool out_of_memory;

    Ray ray;            // of a ray; a point is its start
    const Shape *shape; // of a sweep or an overlap
    Pose pose;
    Path path;
};

static bool is_listed(const uint32_t *ids, size_t count, uint32_t id) {
    while (count > 1) {
        size_t half = count / 2;
        ids += ids[half] <= id ? half : 0;
        count -= half;
    }
    return count == 1 && *ids == id;
}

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

static void offer(Query *query, const QuerySprite *sprite) {
    QueryHits *hits = query->hits;
    QueryHit hit;
    hit.id = sprite->id;
    if (is_listed(query->filter->ignore, query->filter->ignore_count, sprite->id) ||
        !query->test(query, sprite, &hit))
        return;
    if (query->cast.all || hits->count == 0)
        query->out_of_memory |= !array_push(world_heap(query->world), hits, hit);
    else if (compare_fractions(&hit, hits->items) < 0)
        hits->items[0] = hit;
}

static bool offer_slot(void *context, Slot slot) {
    Query *query = context;
    const QueryOverlay *overlay = query->filter->overlay;
    const Traits *traits = world_traits(query->world, slot);
    QuerySprite sprite = {world_id(query->world, slot), traits->layer, traits->shape,
                          world_pose(query->world, slot), traits->one_way};
    if (!overlay || !is_listed(overlay->hidden, overlay->hidden_count, sprite.id))
        offer(query, &sprite);
    return !query->out_of_memory;
}

static double offer_slot_on_the_way(void *context, Slot slot) {
    Query *query = context;
    offer_slot(query, slot);
    return query->cast.all || query->hits->count == 0 ? 1 : query->hits->items[0].hit.fraction;
}

static void offer_overlay(Query *query, Box box) {
    const QueryOverlay *overlay = query->filter->overlay;
    for (size_t i = 0; overlay && i < overlay->sprite_count; i++) {
        const QuerySprite *sprite = &overlay->sprites[i];
        if ((sprite->layer & query->filter->mask) &&
            box_meets(box, box_placed(sprite->shape->bounds, sprite->pose)))
            offer(query, sprite);
    }
}

static bool finish(const Query *query, int (*compare)(const void *, const void *)) {
    if (query->hits->count > 1)
        qsort(query->hits->items, query->hits->count, sizeof(QueryHit), compare);
    return !query->out_of_memory;
}

static bool search_box(Query *query, Box box) {
    query->hits->count = 0;
    query->cast.all = true;
    nearby_box(query->world, box, query->filter->mask, offer_slot, query);
    offer_overlay(query, box);
    return finish(query, compare_ids);
}

static bool search_way(Query *query, Box box, Vec2 shift) {
    query->hits->count = 0;
    nearby_cast(query->world, box, shift, query->filter->mask, offer_slot_on_the_way, query);
    offer_overlay(query, box_swept(box, shift));
    return finish(query, compare_fractions);
}

static bool test_point(const Query *query, const QuerySprite *sprite, QueryHit *hit) {
    hit->hit = (Hit){.point = query->ray.from};
    return shape_contains(sprite->shape, sprite->pose, query->ray.from);
}

static bool test_ray(const Query *query, const QuerySprite *sprite, QueryHit *hit) {
    Ray ray = query->ray;
    double reach = sprite->shape->reach;
    if (!ray_passes(&ray, sprite->pose.pos, reach))
        return false;
    ray.facing = ledge_facing(sprite->one_way, sprite->pose.rot);
    Vec2 arm = vec_sub(ray.from, sprite->pose.pos);
    if (vec_dot(arm, arm) < reach * reach && test_point(query, sprite, hit)) {
        hit->hit.normal = vec_sub((Vec2){0, 0}, ray.direction);
        if (query->cast.inside || vec_is_zero(ray.facing))
            return query->cast.inside;
    }
    return shape_ray(sprite->shape, sprite->pose, &ray, &hit->hit);
}

static bool test_overlap(const Query *query, const QuerySprite *sprite, QueryHit *hit) {
    return shapes_mtv(query->shape, query->pose, sprite->shape, sprite->pose, &hit->overlap);
}

static bool test_sweep(const Query *query, const QuerySprite *sprite, QueryHit *hit) {
    Vec2 facing = ledge_facing(sprite->one_way, sprite->pose.rot);
    Overlap overlap;
    if (query->cast.inside &&
        shapes_mtv(query->shape, query->pose, sprite->shape, sprite->pose, &overlap)) {
        hit->hit = (Hit){0, overlap.normal, overlap.points[0]};
        return true;
    }
    if (!query->cast.inside && vec_is_zero(facing) &&
        shapes_overlap(query->shape, query->pose, sprite->shape, sprite->pose))
        return false;
    Path still = {.start = sprite->pose.pos, .angle = rot_angle(sprite->pose.rot)};
    return shapes_sweep_ledge(query->shape, &query->path, sprite->shape, &still, facing, &hit->hit);
}

bool query_ray(World *world, const QueryFilter *filter, Vec2 from, Vec2 to, QueryCast cast,
               QueryHits *hits) {
    Vec2 shift = vec_sub(to, from);
    Query query = {world, filter, hits, test_ray, cast, .ray = ray_of(from, shift)};
    return search_way(&query, (Box){from, from}, shift);
}

bool query_sweep(World *world, const QueryFilter *filter, const Shape *shape, Vec2 pos,
                 double angle, Vec2 by, QueryCast cast, QueryHits *hits) {
    Query query = {world, filter, hits, test_sweep, cast, .shape = shape};
    query.pose = pose_of(pos, angle);
    query.path = path_straight(pos, angle, by);
    return search_way(&query, box_placed(shape->bounds, query.pose), by);
}

bool query_point(World *world, const QueryFilter *filter, Vec2 point, QueryHits *hits) {
    Query query = {world, filter, hits, test_point, .ray = {.from = point}};
    return search_box(&query, (Box){point, point});
}

bool query_overlap(World *world, const QueryFilter *filter, const Shape *shape, Pose pose,
                   QueryHits *hits) {
    Query query = {world, filter, hits, test_overlap, .shape = shape, .pose = pose};
    return search_box(&query, box_placed(shape->bounds, pose));
}
