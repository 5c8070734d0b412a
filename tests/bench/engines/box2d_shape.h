// What both Box2D adapters need.
#pragma once

#include "scene.h"

#include <box2d/box2d.h>

static inline b2Vec2 box2d_vec(Vec2 v) {
    return (b2Vec2){(float)v.x, (float)v.y};
}

// b2MakeRot approximates, which would turn sprites to other angles than the scene's.
static inline b2Rot box2d_rot(double angle) {
    return (b2Rot){(float)cos(angle), (float)sin(angle)};
}

// For a box or a polygon.
b2Polygon box2d_polygon(const SceneSprite *sprite);
