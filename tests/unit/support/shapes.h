// Descriptions of shapes, written in place.
#pragma once

#include "geometry/shapes/shape.h"

#define POINTS_DEF(kind_, ...)                                                                     \
    ((ShapeDef){.kind = (kind_),                                                                   \
                .count = sizeof((Vec2[]){__VA_ARGS__}) / sizeof(Vec2),                             \
                .points = (Vec2[]){__VA_ARGS__}})
