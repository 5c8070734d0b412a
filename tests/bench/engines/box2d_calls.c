// Box2D's world for scenes that are made of calls. It translates the methods and fields that
// box2d_scenes.py uses, with Ledge's defaults. It takes no hash, as in Box2D's own benchmark.
#include "bench.h"
#include "engine.h"
#include "engines/box2d_shape.h"
#include "engines/box2d_world.h"
#include "json_fields.h"

#include <stdlib.h>

enum {
    MAX_ID = 1 << 16,
};

typedef struct Box2dCalls {
    b2WorldId world;
    b2BodyId bodies[MAX_ID + 1]; // by sprite id
} Box2dCalls;

static float float_at(const json_t *object, const char *key, double fallback) {
    return (float)number_at(object, key, fallback);
}

static b2Vec2 vec_at(const json_t *object, const char *key) {
    return box2d_vec(vec_of(json_object_get(object, key)));
}

static b2Vec2 point_at(const json_t *points, size_t index) {
    return box2d_vec(vec_of(json_array_get(points, index)));
}

static b2BodyId *body_of(Box2dCalls *box2d, const json_t *id) {
    json_int_t number = json_integer_value(id);
    if (number < 1 || number > MAX_ID)
        bench_fail("a sprite's id must be from 1 to %d", MAX_ID);
    return &box2d->bodies[number];
}

// The caller frees them.
static b2Vec2 *read_points(const json_t *array, int *count) {
    *count = (int)json_array_size(array);
    b2Vec2 *points = bench_alloc((size_t)*count, sizeof *points);
    for (int i = 0; i < *count; i++)
        points[i] = point_at(array, (size_t)i);
    return points;
}

static void attach_polygon(b2BodyId body, const b2ShapeDef *def, const json_t *corners) {
    int count;
    b2Vec2 *points = read_points(corners, &count);
    b2Hull hull = b2ComputeHull(points, count);
    free(points);
    if (hull.count != count)
        bench_fail("Box2D's polygons are convex, with at most %d corners", SCENE_MAX_CORNERS);
    b2Polygon polygon = b2MakePolygon(&hull, 0);
    b2CreatePolygonShape(body, def, &polygon);
}

static void attach_loop(b2BodyId body, const b2ShapeDef *def, const json_t *corners) {
    b2ChainDef chain = b2DefaultChainDef();
    b2Vec2 *points = read_points(corners, &chain.count);
    chain.points = points;
    chain.isLoop = true;
    chain.materials = &def->material;
    chain.filter = def->filter;
    b2CreateChain(body, &chain);
    free(points);
}

// Only a box may have an offset.
static void attach_part(b2BodyId body, const b2ShapeDef *def, const json_t *part) {
    const json_t *capsule = json_object_get(part, "capsule");
    const json_t *segment = json_object_get(part, "segment");
    if (json_object_get(part, "circle")) {
        b2CreateCircleShape(body, def, &(b2Circle){.radius = float_at(part, "circle", 0)});
    } else if (json_object_get(part, "box")) {
        b2Vec2 half = b2MulSV(0.5F, vec_at(part, "box"));
        b2Polygon box = b2MakeOffsetBox(half.x, half.y, vec_at(part, "offset"), b2Rot_identity);
        b2CreatePolygonShape(body, def, &box);
    } else if (capsule) {
        b2Capsule shape = {point_at(capsule, 0), point_at(capsule, 1), float_at(part, "radius", 0)};
        b2CreateCapsuleShape(body, def, &shape);
    } else if (segment) {
        b2CreateSegmentShape(body, def, &(b2Segment){point_at(segment, 0), point_at(segment, 1)});
    } else if (json_object_get(part, "polygon")) {
        attach_polygon(body, def, json_object_get(part, "polygon"));
    } else if (json_is_true(json_object_get(part, "loop"))) {
        attach_loop(body, def, json_object_get(part, "chain"));
    } else {
        bench_fail("Box2D has no such shape");
    }
}

static b2BodyId add_sprite(b2WorldId world, const json_t *sprite) {
    SceneSprite common = scene_read_sprite(sprite);
    b2BodyDef body_def = box2d_body_def(&common);
    body_def.linearDamping = float_at(sprite, "damping", 0);
    b2BodyId body = b2CreateBody(world, &body_def);

    b2ShapeDef def = b2DefaultShapeDef();
    def.density = float_at(sprite, "density", 1);
    def.material.friction = (float)common.friction;
    def.material.restitution = float_at(sprite, "restitution", 0);
    def.filter.categoryBits = (uint64_t)number_at(sprite, "layer", 1);
    def.filter.maskBits = (uint64_t)number_at(sprite, "mask", UINT32_MAX);
    const json_t *shape = json_object_get(sprite, "shape");
    const json_t *parts = json_object_get(shape, "compound");
    if (!parts)
        attach_part(body, &def, shape);
    for (size_t i = 0; i < json_array_size(parts); i++)
        attach_part(body, &def, json_array_get(parts, i));
    return body;
}

static void set_sprite(Box2dCalls *box2d, const json_t *sprite) {
    b2BodyId *body = body_of(box2d, json_object_get(sprite, "id"));
    if (B2_IS_NULL(*body)) {
        *body = add_sprite(box2d->world, sprite);
    } else if (json_object_get(sprite, "to")) {
        b2WorldTransform target = {vec_at(sprite, "to"), b2Body_GetRotation(*body)};
        b2Body_SetTargetTransform(*body, target, 1.0F / SCENE_RATE, true);
    } else if (json_object_get(sprite, "angle")) {
        b2Rot rotation = box2d_rot(number_at(sprite, "angle", 0));
        b2Body_SetTransform(*body, b2Body_GetPosition(*body), rotation);
    } else {
        bench_fail("an edit must give `to` or `angle`");
    }
}

static void add_joint(Box2dCalls *box2d, const json_t *joint) {
    if (strcmp(json_string_value(json_object_get(joint, "kind")), "revolute") != 0)
        bench_fail("a joint must be revolute");
    b2RevoluteJointDef def = b2DefaultRevoluteJointDef();
    def.base.bodyIdA = *body_of(box2d, json_object_get(joint, "a"));
    def.base.bodyIdB = *body_of(box2d, json_object_get(joint, "b"));
    def.base.localFrameA.p = vec_at(joint, "anchor_a");
    def.base.localFrameB.p = vec_at(joint, "anchor_b");
    // Ledge counts a joint's angle from where the bodies were when it was made.
    def.base.localFrameB.q =
        b2InvMulRot(b2Body_GetRotation(def.base.bodyIdB), b2Body_GetRotation(def.base.bodyIdA));

    def.enableLimit = json_object_get(joint, "limits") != NULL;
    def.lowerAngle = vec_at(joint, "limits").x;
    def.upperAngle = vec_at(joint, "limits").y;
    const json_t *spring = json_object_get(joint, "spring");
    def.enableSpring = spring != NULL;
    def.hertz = float_at(spring, "hz", 0);
    def.dampingRatio = float_at(spring, "damping", 0);
    const json_t *motor = json_object_get(joint, "motor");
    def.enableMotor = motor != NULL;
    def.motorSpeed = float_at(motor, "speed", 0);
    def.maxMotorTorque = float_at(motor, "max", 0);
    b2CreateRevoluteJoint(box2d->world, &def);
}

static void remove_sprite(Box2dCalls *box2d, const json_t *id) {
    b2BodyId *body = body_of(box2d, id);
    b2DestroyBody(*body);
    *body = b2_nullBodyId;
}

static void for_each(Box2dCalls *box2d, const json_t *items,
                     void (*apply)(Box2dCalls *box2d, const json_t *item)) {
    for (size_t i = 0; i < json_array_size(items); i++)
        apply(box2d, json_array_get(items, i));
}

static void call(void *state, const char *method, const json_t *args) {
    if (strcmp(method, "sprite.set") == 0)
        for_each(state, json_object_get(args, "sprites"), set_sprite);
    else if (strcmp(method, "joint.set") == 0)
        for_each(state, json_object_get(args, "joints"), add_joint);
    else if (strcmp(method, "sprite.remove") == 0)
        for_each(state, json_object_get(args, "ids"), remove_sprite);
    else
        bench_fail("%s is not translated for Box2D", method);
}

static void *create(const Scene *scene) {
    Box2dCalls *box2d = bench_alloc(1, sizeof *box2d);
    box2d->world = box2d_create_world(scene);
    return box2d;
}

static void destroy(void *state) {
    Box2dCalls *box2d = state;
    b2DestroyWorld(box2d->world);
    free(box2d);
}

static void tick(void *state) {
    const Box2dCalls *box2d = state;
    box2d_step(box2d->world);
}

static BodyHeights body_heights(void *state) {
    const Box2dCalls *box2d = state;
    BodyHeights heights = {0};
    for (size_t id = 1; id <= MAX_ID; id++) {
        b2BodyId body = box2d->bodies[id];
        if (B2_IS_NON_NULL(body) && b2Body_GetType(body) == b2_dynamicBody) {
            heights.count++;
            heights.sum += (double)b2Body_GetPosition(body).y;
        }
    }
    return heights;
}

const Engine BOX2D_CALLS_ENGINE = {
    .name = "box2d",
    .create = create,
    .destroy = destroy,
    .call = call,
    .tick = tick,
    .body_heights = body_heights,
};
