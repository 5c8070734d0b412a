// A scene from scenes.py, in a form that every engine can build from.
#pragma once

#include "world/sprite.h"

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

typedef struct Scene {
    Vec2 gravity;
    bool sleep;
    bool dynamic; // whether any sprite is
    int ticks;
    SceneSprite *sprites;
    size_t count;
} Scene;

// The file may hold several scenes in a row, whose sprites add up: a million sprites in one JSON
// value would take gigabytes to parse.
Scene scene_read(const char *path);
void scene_free(Scene *scene);

// Reads a JSON array of points. The caller frees the result.
Vec2 *scene_read_points(const char *path, uint32_t *count);
