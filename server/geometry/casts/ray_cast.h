// Ray casts against shapes of any kind. As everywhere, touching does not count, and internal edges
// between a shape's parts are never hit.
#pragma once

#include "geometry/overlap/point.h"
#include "geometry/ray.h"

// Where the ray first enters or crosses the shape. One that starts inside hits at fraction 0, with
// a normal that means nothing; shape_contains tells it from one that starts on the surface.
bool shape_ray(const Shape *shape, Pose pose, const Ray *ray, Hit *hit);
