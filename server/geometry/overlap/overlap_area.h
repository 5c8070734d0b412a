// How much of one shape lies inside another, for buoyancy.
#pragma once

#include "geometry/shapes/shape.h"

typedef struct OverlapArea {
    double area;
    Vec2 centre; // in the world; meaningless if the area is 0
} OverlapArea;

// Exact for polygons, and within 1% of the body's area where an outline is round. Where parts of
// `body` overlap each other they count once each, as they do in its own area.
OverlapArea shapes_overlap_area(const Shape *body, Pose body_pose, const Shape *fluid,
                                Pose fluid_pose);
