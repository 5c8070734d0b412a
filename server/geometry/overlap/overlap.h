// Overlaps and minimum translation vectors between whole shapes of any kind.
#pragma once

#include "geometry/hit.h"
#include "geometry/shapes/shape.h"

// Shapes that only touch do not overlap. None of these functions allocates.
bool shapes_overlap(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b);

// As shapes_overlap, and fills in the minimum translation vector (MTV).
bool shapes_mtv(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, Overlap *overlap);

// As shapes_mtv, or as shapes_overlap if `overlap` is NULL, and takes its work from `work_left`.
// If none is left afterwards, the result means nothing.
bool shapes_overlap_within(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b,
                           int64_t *work_left, Overlap *overlap);

// As shapes_mtv, but the translation lies along the unit vector.
bool shapes_mtv_along(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, Vec2 direction,
                      Overlap *overlap);

// The normal and points of the nearest approach, with depth 0, of shapes that touch or lie within
// `margin` of each other. False if they are further apart.
bool shapes_touch(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, double margin,
                  Overlap *touch);

// As shapes_mtv, for the shapes' tight axis-aligned boxes and for their bounding circles.
bool bounding_boxes_mtv(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, Overlap *overlap);
bool bounding_circles_mtv(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b,
                          Overlap *overlap);
