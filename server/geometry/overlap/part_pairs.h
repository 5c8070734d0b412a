// Which parts of two shapes are near each other, at rest or during a sweep.
#pragma once

#include "geometry/path.h"
#include "geometry/shapes/shape.h"

// Return false to stop the visit.
typedef bool PartPairVisitor(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                             const Part *b);

// Visits once each part that may lie within `margin` of `part`, whose pose is in the shape's
// frame. False if stopped.
bool shape_visit_parts_near(const Shape *shape, const Part *part, Pose pose, double margin,
                            PartVisitor *visit, void *context);

// Visits once each pair of parts that may lie within `margin` of each other. False if stopped, or
// if that takes more than SEARCH_WORK.
bool shape_visit_part_pairs(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, double margin,
                            PartPairVisitor *visit, void *context);

// The same, with work that the visitor may take from too.
bool shape_visit_part_pairs_within(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b,
                                   double margin, int64_t *work_left, PartPairVisitor *visit,
                                   void *context);

// Visits, perhaps more than once, each pair of parts that may come within `margin` on the way. The
// visitor lowers `scope->until` once it needs nothing later. It ends early if the work runs out.
void shape_visit_swept_pairs(const Shape *a, const Path *path_a, const Shape *b, const Path *path_b,
                             double margin, SweepScope *scope, PartPairVisitor *visit,
                             void *context);
