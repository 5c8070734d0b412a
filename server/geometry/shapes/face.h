// The faces of a convex part: each is the edge from one of its points to the next.
#pragma once

#include "geometry/shapes/types.h"

typedef struct Edge {
    Vec2 start, end;
} Edge;

typedef struct Face {
    uint32_t index;
    double value;
} Face;

static inline Edge edge_of(const Vec2 *points, uint32_t count, uint32_t index) {
    return (Edge){points[index], points[index + 1 < count ? index + 1 : 0]};
}

static inline Face face_most_along(const Part *part, Vec2 direction) {
    Face best = {0, -INFINITY};
    for (uint32_t i = 0; i < part->count; i++) {
        double along = vec_dot(part->normals[i], direction);
        best.index = along > best.value ? i : best.index;
        best.value = real_max(along, best.value);
    }
    return best;
}
