// Points against shapes of any kind. A point on the outline is outside, and one on an internal edge
// is inside.
#pragma once

#include "geometry/hit.h"
#include "geometry/overlap/convex.h"
#include "geometry/shapes/part.h"

// A point has no size, so this goes by the shape alone: by its thickness, unless that is next to 0.
static inline double shape_point_tolerance(const Shape *shape) {
    double tolerance_scale = shape->convex.tolerance_scale;
    double least = SCALE_MIN_SHARE * real_max(shape->convex.extent, tolerance_scale);
    return TOUCH_SHARE * real_clamp(shape->thickness, least, tolerance_scale);
}

// From a point in the part's frame; negative inside it.
double part_distance(const Part *part, Vec2 point);

bool shape_contains(const Shape *shape, Pose pose, Vec2 point);

// Whether a hit is on the side of the shape that faces along the unit vector, with none of the
// shape lying on it there. The hit's point may be up to `depth` under the surface.
bool shape_faces(const Shape *shape, Pose pose, const Hit *hit, Vec2 facing, double depth);
