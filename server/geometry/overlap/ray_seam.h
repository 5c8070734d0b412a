// A ray could slip along the edge between two tiles, or through the joint of a chain, where it only
// grazes each part. Such a seam is where it grazes one part on its left and another on its right.
#pragma once

#include "geometry/ray.h"
#include "geometry/shapes/shape.h"

// The distance along the ray to a seam between this part and another of the shape, or INFINITY. The
// ray is in the shape's frame, and has a tolerance.
double ray_seam_distance(const Shape *shape, const Part *part, const Ray *ray);
