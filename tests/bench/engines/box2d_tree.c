// Box2D's world reports no contacts between kinematic bodies, so this builds them from its dynamic
// tree and manifold functions. It does so in two ways. "box2d" keeps tight boxes in the tree, and
// searches it for every sprite in every tick. "box2d-padded" keeps padded boxes, and pairs from
// tick to tick: only a sprite that has left its padded box searches again.
#include "engine.h"
#include "engines/box2d_shape.h"
#include "engines/mtv_list.h"

#include <stdlib.h>

// The fastest of 4, 8, 12 and 16 in swarm.
#define PADDING_PIXELS 8.0F

typedef struct Body {
    b2Transform transform;
    b2AABB box, padded_box;
    bool round, searching;
    int proxy;
    uint32_t id;
    b2Vec2 start, vel;
    b2Rot turn; // in one tick
} Body;

typedef union Outline {
    b2Circle circle;
    b2Polygon polygon;
} Outline;

typedef struct Pair {
    uint32_t a, b;
} Pair;

typedef struct Box2dTree {
    b2DynamicTree tree;
    float padding;
    Body *bodies;
    Outline *outlines;
    uint32_t count, searcher;
    int ticks;
    Pair *pairs;
    size_t pair_count, pair_capacity;
    MtvList mtvs;
} Box2dTree;

static b2AABB outline_box(const Body *body, const Outline *outline) {
    return body->round ? b2ComputeCircleAABB(&outline->circle, body->transform)
                       : b2ComputePolygonAABB(&outline->polygon, body->transform);
}

static b2AABB box_pad(b2AABB box, float by) {
    b2Vec2 padding = {by, by};
    return (b2AABB){b2Sub(box.lowerBound, padding), b2Add(box.upperBound, padding)};
}

static void add_sprite(Box2dTree *box2d, uint32_t index, const SceneSprite *sprite) {
    Body *body = &box2d->bodies[index];
    Outline *outline = &box2d->outlines[index];
    *body = (Body){.transform = {box2d_vec(sprite->pos), box2d_rot(sprite->angle)},
                   .round = sprite->kind == SHAPE_CIRCLE,
                   .id = sprite->id,
                   .start = box2d_vec(sprite->pos),
                   .vel = box2d_vec(sprite->vel),
                   .turn = box2d_rot(sprite->spin / SCENE_RATE)};
    if (body->round)
        outline->circle = (b2Circle){.radius = (float)sprite->radius};
    else
        outline->polygon = box2d_polygon(sprite);
    body->padded_box = box_pad(outline_box(body, outline), box2d->padding);
    body->proxy = b2DynamicTree_CreateProxy(&box2d->tree, body->padded_box, 1, index);
}

static void *create(const Scene *scene, float padding) {
    Box2dTree *box2d = bench_alloc(1, sizeof *box2d);
    box2d->padding = padding;
    box2d->count = (uint32_t)scene->count;
    box2d->tree = b2DynamicTree_Create((int)scene->count);
    box2d->bodies = bench_alloc(scene->count, sizeof *box2d->bodies);
    box2d->outlines = bench_alloc(scene->count, sizeof *box2d->outlines);
    for (uint32_t i = 0; i < box2d->count; i++)
        add_sprite(box2d, i, &scene->sprites[i]);
    b2DynamicTree_Rebuild(&box2d->tree, true);
    return box2d;
}

static void *create_tight(const Scene *scene) {
    return create(scene, 0);
}

static void *create_padded(const Scene *scene) {
    return create(scene, PADDING_PIXELS);
}

static void destroy(void *state) {
    Box2dTree *box2d = state;
    b2DynamicTree_Destroy(&box2d->tree);
    free(box2d->bodies);
    free(box2d->outlines);
    free(box2d->pairs);
    free(box2d->mtvs.items);
    free(box2d);
}

static void move_bodies(Box2dTree *box2d) {
    float time_s = (float)++box2d->ticks / SCENE_RATE;
    for (uint32_t i = 0; i < box2d->count; i++) {
        Body *body = &box2d->bodies[i];
        body->transform.p = b2MulAdd(body->start, time_s, body->vel);
        body->transform.q = b2MulRot(body->turn, body->transform.q);
        body->box = outline_box(body, &box2d->outlines[i]);
        bool left = !b2AABB_Contains(body->padded_box, body->box);
        body->searching = left || box2d->ticks == 1;
        if (left) {
            body->padded_box = box_pad(body->box, box2d->padding);
            b2DynamicTree_EnlargeProxy(&box2d->tree, body->proxy, body->padded_box);
        }
    }
    b2DynamicTree_Rebuild(&box2d->tree, false);
}

static bool add_pair(int proxy, uint64_t other, void *state) {
    (void)proxy;
    Box2dTree *box2d = state;
    if (other <= box2d->searcher && box2d->bodies[other].searching)
        return true;
    if (box2d->pair_count == box2d->pair_capacity) {
        box2d->pair_capacity = 2 * box2d->pair_capacity + 1024;
        box2d->pairs = bench_resize(box2d->pairs, box2d->pair_capacity, sizeof *box2d->pairs);
    }
    box2d->pairs[box2d->pair_count++] = (Pair){box2d->searcher, (uint32_t)other};
    return true;
}

static void update_pairs(Box2dTree *box2d) {
    size_t kept = 0;
    for (size_t i = 0; i < box2d->pair_count; i++) {
        Pair pair = box2d->pairs[i];
        box2d->pairs[kept] = pair;
        kept += !(box2d->bodies[pair.a].searching | box2d->bodies[pair.b].searching);
    }
    box2d->pair_count = kept;
    for (box2d->searcher = 0; box2d->searcher < box2d->count; box2d->searcher++) {
        const Body *body = &box2d->bodies[box2d->searcher];
        if (body->searching)
            b2DynamicTree_QueryAll(&box2d->tree, body->padded_box, add_pair, box2d);
    }
}

// If only one of the two is round, it must be b.
static b2LocalManifold manifold_of(const Box2dTree *box2d, Pair pair) {
    const Outline *a = &box2d->outlines[pair.a];
    const Outline *b = &box2d->outlines[pair.b];
    b2Transform relative =
        b2InvMulTransforms(box2d->bodies[pair.a].transform, box2d->bodies[pair.b].transform);
    if (box2d->bodies[pair.a].round)
        return b2CollideCircles(&a->circle, &b->circle, relative);
    if (box2d->bodies[pair.b].round)
        return b2CollidePolygonAndCircle(&a->polygon, &b->circle, relative);
    return b2CollidePolygons(&a->polygon, &b->polygon, relative);
}

static void collide(Box2dTree *box2d, Pair pair) {
    if (!b2AABB_Overlaps(box2d->bodies[pair.a].box, box2d->bodies[pair.b].box))
        return;
    if (box2d->bodies[pair.a].round)
        pair = (Pair){pair.b, pair.a};
    b2LocalManifold manifold = manifold_of(box2d, pair);
    float separation = 0;
    for (int i = 0; i < manifold.pointCount; i++)
        separation = b2MinFloat(separation, manifold.points[i].separation);
    if (separation < 0) {
        const Body *a = &box2d->bodies[pair.a];
        b2Vec2 mtv = b2MulSV(separation, b2RotateVector(a->transform.q, manifold.normal));
        mtv_list_add(&box2d->mtvs, a->id, box2d->bodies[pair.b].id, mtv.x, mtv.y);
    }
}

static void tick(void *state) {
    Box2dTree *box2d = state;
    move_bodies(box2d);
    update_pairs(box2d);
    box2d->mtvs.count = 0;
    for (size_t i = 0; i < box2d->pair_count; i++)
        collide(box2d, box2d->pairs[i]);
}

typedef struct Ray {
    const Box2dTree *box2d;
    float nearest;
} Ray;

static float clip_ray(const b2RayCastInput *input, int proxy, uint64_t index, void *context) {
    (void)proxy;
    Ray *ray = context;
    const Body *body = &ray->box2d->bodies[index];
    const Outline *outline = &ray->box2d->outlines[index];
    b2RayCastInput local = {b2InvTransformPoint(body->transform, input->origin),
                            b2InvRotateVector(body->transform.q, input->translation),
                            input->maxFraction};
    b2CastOutput output = body->round ? b2RayCastCircle(&outline->circle, &local)
                                      : b2RayCastPolygon(&outline->polygon, &local);
    if (output.hit && output.fraction > 0)
        ray->nearest = output.fraction;
    return ray->nearest;
}

static double cast_ray(void *state, Vec2 from, Vec2 shift) {
    Ray ray = {.box2d = state, .nearest = 1};
    b2RayCastInput input = {box2d_vec(from), box2d_vec(shift), 1};
    b2DynamicTree_RayCast(&ray.box2d->tree, &input, UINT64_MAX, clip_ray, &ray);
    return ray.nearest;
}

static size_t count_overlaps(void *state) {
    const Box2dTree *box2d = state;
    return box2d->mtvs.count;
}

const Engine BOX2D_TREE_ENGINE = {
    .name = "box2d",
    .runs_kinematic = true,
    .create = create_tight,
    .destroy = destroy,
    .tick = tick,
    .cast_ray = cast_ray,
    .count_overlaps = count_overlaps,
};

const Engine BOX2D_PADDED_ENGINE = {
    .name = "box2d-padded",
    .runs_kinematic = true,
    .create = create_padded,
    .destroy = destroy,
    .tick = tick,
    .count_overlaps = count_overlaps,
};
