// A scene from scenes.py or call_scene.py, in a form that every engine can build from.
#pragma once

#include "world/sprite.h"

#include <jansson.h>

enum {
    SCENE_RATE = 60,
    SCENE_MAX_CORNERS = 8,
};

typedef struct SceneSprite {
    uint32_t id;
    SpriteType type;
    Vec2 pos, vel;
    double angle, spin, friction;
    ShapeKind kind; // a circle, a box or a convex polygon
    double radius;
    Vec2 size;
    Vec2 corners[SCENE_MAX_CORNERS];
    uint32_t corner_count;
} SceneSprite;

typedef struct SceneCall {
    int tick; // it comes before this one, counted from 0
    const char *method;
    const json_t *args;
} SceneCall;

// It has either sprites or calls.
typedef struct Scene {
    Vec2 gravity;
    bool sleep;
    bool dynamic; // whether any sprite is
    int ticks;
    int threads; // for a scene of calls; not from its file
    SceneSprite *sprites;
    size_t count;
    int warm_up_ticks; // how many of a scene of calls are not timed
    SceneCall *calls;  // in order of ticks
    size_t call_count;
    json_t *call_json; // owns their methods and arguments
} Scene;

// The file may hold several scenes in a row, whose sprites add up: a million sprites in one JSON
// value would take gigabytes to parse.
Scene scene_read_any(const char *path);
// The same, but ends the program if the scene is made of calls.
Scene scene_read(const char *path);
void scene_free(Scene *scene);

// Leaves out the shape.
SceneSprite scene_read_sprite(const json_t *object);

// Reads a JSON array of points. The caller frees the result.
Vec2 *scene_read_points(const char *path, uint32_t *count);
