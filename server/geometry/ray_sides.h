// Where points and parts lie, as seen along a ray in their frame.
#pragma once

#include "geometry/casts/ray_cast.h"

// What a look at a part costs besides its corners.
#define RAY_PART_WORK 2

// How far a part lies to the right (low) and to the left (high) of a ray's line.
typedef struct Sides {
    double low, high;
} Sides;

static inline double aside_of(const Ray *ray, Vec2 point) {
    return vec_cross(ray->direction, vec_sub(point, ray->from));
}

static inline double along_of(const Ray *ray, Vec2 point) {
    return vec_dot(ray->direction, vec_sub(point, ray->from));
}

static inline Vec2 ray_point(const Ray *ray, double distance) {
    return vec_add_scaled(ray->from, ray->direction, distance);
}

// False once the work has run out.
static inline bool charge_part(const Ray *ray, const Part *part) {
    return !ray->work_left || (*ray->work_left -= RAY_PART_WORK + part->count) > 0;
}

static inline Sides part_sides(const Part *part, const Ray *ray) {
    Sides sides = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < part->count; i++) {
        double aside = aside_of(ray, part->points[i]);
        sides = (Sides){real_min(sides.low, aside), real_max(sides.high, aside)};
    }
    return (Sides){sides.low - part->radius, sides.high + part->radius};
}

static inline bool sides_straddle(Sides sides, const Ray *ray) {
    return sides.low < -ray->tolerance && sides.high > ray->tolerance;
}
