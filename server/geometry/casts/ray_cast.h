// Rays and points against shapes of any kind. As everywhere, touching does not count, and the
// edges between a shape's parts do not exist.
#pragma once

#include "geometry/casts/sweep.h"
#include "geometry/overlap/convex.h"
#include "geometry/shapes/part.h"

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

// A point has no size, so this goes by the shape alone: by its thickness, unless that is next to 0.
static inline double shape_point_tolerance(const Shape *shape) {
    double tolerance_scale = shape->convex.tolerance_scale;
    double least = SCALE_MIN_SHARE * real_max(shape->convex.extent, tolerance_scale);
    return TOUCH_SHARE * real_clamp(shape->thickness, least, tolerance_scale);
}

// Whether the ray, up to a fraction of it, may come within `reach` of a point.
static inline bool ray_passes(const Ray *ray, double fraction, Vec2 point, double reach) {
    Vec2 arm = vec_sub(point, ray->from);
    double along = vec_dot(arm, ray->direction);
    return fabs(vec_cross(ray->direction, arm)) <= reach && along >= -reach &&
           along <= fraction * ray->length + reach;
}

// Where the ray first enters or crosses the shape. One that starts inside hits at fraction 0, with
// a normal that means nothing; shape_contains tells it from one that starts on the surface.
bool shape_ray(const Shape *shape, Pose pose, const Ray *ray, Hit *hit);

// From a point in the part's frame; negative inside it.
double part_distance(const Part *part, Vec2 point);

bool shape_contains(const Shape *shape, Pose pose, Vec2 point);

// Whether a hit is on the side of the shape that faces along the unit vector, with none of the
// shape lying on it there. The hit's point may be up to `depth` under the surface.
bool shape_faces(const Shape *shape, Pose pose, const Hit *hit, Vec2 facing, double depth);
