// Box2D's world with its defaults, for the dynamic scenes.
#include "engines/box2d_world.h"

#include "bench.h"
#include "engine.h"
#include "engines/box2d_shape.h"

#include <stdlib.h>

enum {
    SUBSTEPS = 4, // its recommended number, and Ledge's at this rate
};

typedef struct Box2dWorld {
    b2WorldId world;
    b2BodyId last_body;
} Box2dWorld;

b2WorldId box2d_create_world(const Scene *scene) {
    b2WorldDef def = b2DefaultWorldDef();
    def.gravity = box2d_vec(scene->gravity);
    def.enableSleep = scene->sleep;
    if (scene->threads > 1)
        def.workerCount = scene->threads;
    return b2CreateWorld(&def);
}

void box2d_step(b2WorldId world) {
    b2World_Step(world, 1.0F / SCENE_RATE, SUBSTEPS);
}

b2BodyDef box2d_body_def(const SceneSprite *sprite) {
    static const b2BodyType types[] = {[SPRITE_STATIC] = b2_staticBody,
                                       [SPRITE_KINEMATIC] = b2_kinematicBody,
                                       [SPRITE_DYNAMIC] = b2_dynamicBody};
    b2BodyDef body_def = b2DefaultBodyDef();
    body_def.type = types[sprite->type];
    body_def.position = box2d_vec(sprite->pos);
    body_def.rotation = box2d_rot(sprite->angle);
    body_def.linearVelocity = box2d_vec(sprite->vel);
    body_def.angularVelocity = (float)sprite->spin;
    return body_def;
}

static b2BodyId add_sprite(b2WorldId world, const SceneSprite *sprite) {
    b2BodyDef body_def = box2d_body_def(sprite);
    b2BodyId body = b2CreateBody(world, &body_def);

    b2ShapeDef shape_def = b2DefaultShapeDef();
    shape_def.material.friction = (float)sprite->friction;
    if (sprite->kind == SHAPE_CIRCLE) {
        b2CreateCircleShape(body, &shape_def, &(b2Circle){.radius = (float)sprite->radius});
    } else {
        b2Polygon polygon = box2d_polygon(sprite);
        b2CreatePolygonShape(body, &shape_def, &polygon);
    }
    return body;
}

static void *create(const Scene *scene) {
    Box2dWorld *box2d = bench_alloc(1, sizeof *box2d);
    box2d->world = box2d_create_world(scene);
    for (size_t i = 0; i < scene->count; i++)
        box2d->last_body = add_sprite(box2d->world, &scene->sprites[i]);
    return box2d;
}

static void destroy(void *state) {
    Box2dWorld *box2d = state;
    b2DestroyWorld(box2d->world);
    free(box2d);
}

static void tick(void *state) {
    const Box2dWorld *box2d = state;
    box2d_step(box2d->world);
}

// Like Ledge's, it covers poses, velocities and impulses.
static uint64_t hash(void *state) {
    const Box2dWorld *box2d = state;
    return b2World_GetStateHash(box2d->world);
}

static Vec2 last_sprite_pos(void *state) {
    const Box2dWorld *box2d = state;
    b2Vec2 pos = b2Body_GetPosition(box2d->last_body);
    return (Vec2){pos.x, pos.y};
}

const Engine BOX2D_WORLD_ENGINE = {
    .name = "box2d",
    .runs_dynamic = true,
    .create = create,
    .destroy = destroy,
    .tick = tick,
    .hash = hash,
    .last_sprite_pos = last_sprite_pos,
};
