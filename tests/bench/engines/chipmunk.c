// Chipmunk2D with its default tree and 10 iterations. Its spatial hash, at the best, gains about a
// sixth in swarm and loses as much in the other scenes.
#include "engine.h"
#include "engines/mtv_list.h"

#include <chipmunk/chipmunk.h>
#include <stdlib.h>

// Its default of 0.1 is meant for pixels, and the dynamic scenes are in metres.
#define SLOP_METRES 0.005

typedef struct Chipmunk {
    cpSpace *space;
    cpShape **shapes;
    size_t count;
    MtvList mtvs;
} Chipmunk;

static cpVect vect_of(Vec2 v) {
    return cpv(v.x, v.y);
}

static cpBody *body_create(const SceneSprite *sprite) {
    if (sprite->type == SPRITE_DYNAMIC)
        return cpBodyNew(0, 0);
    return sprite->type == SPRITE_STATIC ? cpBodyNewStatic() : cpBodyNewKinematic();
}

static cpShape *shape_attach(cpBody *body, const SceneSprite *sprite) {
    if (sprite->kind == SHAPE_CIRCLE)
        return cpCircleShapeNew(body, sprite->radius, cpvzero);
    if (sprite->kind == SHAPE_BOX)
        return cpBoxShapeNew(body, sprite->size.x, sprite->size.y, 0);
    cpVect corners[SCENE_MAX_CORNERS];
    for (uint32_t i = 0; i < sprite->corner_count; i++)
        corners[i] = vect_of(sprite->corners[i]);
    return cpPolyShapeNew(body, (int)sprite->corner_count, corners, cpTransformIdentity, 0);
}

static cpShape *add_sprite(cpSpace *space, const SceneSprite *sprite) {
    cpBody *body = cpSpaceAddBody(space, body_create(sprite));
    cpBodySetAngle(body, sprite->angle);
    cpBodySetPosition(body, vect_of(sprite->pos));
    cpBodySetVelocity(body, vect_of(sprite->vel));
    cpBodySetAngularVelocity(body, sprite->spin);
    cpShape *shape = cpSpaceAddShape(space, shape_attach(body, sprite));
    cpShapeSetCollisionType(shape, sprite->id);
    // It multiplies a pair's frictions, where the others take the geometric mean.
    cpShapeSetFriction(shape, sqrt(sprite->friction));
    if (sprite->type == SPRITE_DYNAMIC)
        cpShapeSetDensity(shape, 1);
    return shape;
}

static cpBool note_contact(cpArbiter *arbiter, cpSpace *space, void *mtvs) {
    (void)space;
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    double depth = cpArbiterGetDepth(arbiter, 0);
    if (cpArbiterGetCount(arbiter) > 1)
        depth = real_min(depth, cpArbiterGetDepth(arbiter, 1));
    cpVect mtv = cpvmult(cpArbiterGetNormal(arbiter), depth);
    mtv_list_add(mtvs, (uint32_t)cpShapeGetCollisionType(a), (uint32_t)cpShapeGetCollisionType(b),
                 (float)mtv.x, (float)mtv.y);
    return cpFalse;
}

static void *create(const Scene *scene) {
    Chipmunk *chipmunk = bench_alloc(1, sizeof *chipmunk);
    chipmunk->space = cpSpaceNew();
    cpSpaceSetGravity(chipmunk->space, vect_of(scene->gravity));
    if (scene->dynamic) {
        cpSpaceSetCollisionSlop(chipmunk->space, SLOP_METRES);
    } else {
        cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(chipmunk->space);
        handler->preSolveFunc = note_contact;
        handler->userData = &chipmunk->mtvs;
    }
    chipmunk->count = scene->count;
    chipmunk->shapes = bench_alloc(scene->count, sizeof(cpShape *));
    for (size_t i = 0; i < scene->count; i++)
        chipmunk->shapes[i] = add_sprite(chipmunk->space, &scene->sprites[i]);
    return chipmunk;
}

static void destroy(void *state) {
    Chipmunk *chipmunk = state;
    cpSpaceFree(chipmunk->space);
    for (size_t i = 0; i < chipmunk->count; i++) {
        cpBodyFree(cpShapeGetBody(chipmunk->shapes[i]));
        cpShapeFree(chipmunk->shapes[i]);
    }
    free(chipmunk->shapes);
    free(chipmunk->mtvs.items);
    free(chipmunk);
}

static void tick(void *state) {
    Chipmunk *chipmunk = state;
    chipmunk->mtvs.count = 0;
    cpSpaceStep(chipmunk->space, 1.0 / SCENE_RATE);
}

static size_t count_overlaps(void *state) {
    const Chipmunk *chipmunk = state;
    return chipmunk->mtvs.count;
}

static Vec2 last_sprite_pos(void *state) {
    const Chipmunk *chipmunk = state;
    cpVect pos = cpBodyGetPosition(cpShapeGetBody(chipmunk->shapes[chipmunk->count - 1]));
    return (Vec2){pos.x, pos.y};
}

const Engine CHIPMUNK_ENGINE = {
    .name = "chipmunk",
    .runs_kinematic = true,
    .runs_dynamic = true,
    .create = create,
    .destroy = destroy,
    .tick = tick,
    .count_overlaps = count_overlaps,
    .last_sprite_pos = last_sprite_pos,
};
