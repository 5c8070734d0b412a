// A ray, and where points and parts lie relative to it.
#pragma once

#include "geometry/shapes/types.h"

typedef struct Ray {
    Vec2 from, direction;
    double length;
    double tolerance;   // 0 for the shape's own
    Vec2 facing;        // the unit direction of the shape's solid side if it is a ledge, or zero
    int64_t *work_left; // NULL for no limit. If it runs out, the hit is the first found by then
} Ray;

static inline Ray ray_of(Vec2 from, Vec2 shift) {
    return (Ray){.from = from, .direction = vec_unit(shift), .length = vec_length(shift)};
}

// Whether the ray, up to a fraction of it, may come within `reach` of a point.
static inline bool ray_passes(const Ray *ray, double fraction, Vec2 point, double reach) {
    Vec2 arm = vec_sub(point, ray->from);
    double along = vec_dot(arm, ray->direction);
    return (fabs(vec_cross(ray->direction, arm)) <= reach) & (along >= -reach) &
           (along <= fraction * ray->length + reach);
}

// The work that testing a part costs, besides its corners.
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
