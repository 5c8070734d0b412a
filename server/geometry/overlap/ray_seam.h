// A ray could slip along the edge between two tiles, or through the joint of a chain, where it only
// grazes each part. It is pinched there: it grazes a part on its left and one on its right.
#pragma once

#include "geometry/casts/ray_cast.h"

// How far along the ray this part and another of the shape search it, or INFINITY. The ray is in
// the shape's frame, and has a tolerance.
double ray_seam_distance(const Shape *shape, const Part *part, const Ray *ray);
