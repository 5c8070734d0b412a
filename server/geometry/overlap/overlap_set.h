// Two shapes at fixed angles, and which of their parts overlap when `a` is moved.
#pragma once

#include "geometry/overlap/convex.h"

typedef struct OverlapSet {
    const Shape *a, *b;
    Pose pose_a, pose_b; // with `a` at the origin
    double tolerance;
    int64_t work_left;     // for the present step
    int64_t work_reserved; // for the steps after it; by default more than they can use
    bool is_undecided;     // overlap_set_any ran out of work, and used the bounding boxes
} OverlapSet;

// Two parts that overlap. Their points are valid only during the visit.
typedef struct PartOverlap {
    uint32_t number_a, number_b;
    Part a, b; // a bare line that runs between two parts is given a radius, to make it overlap
    Vec2 normal;
    double depth;
} PartOverlap;

typedef void PartOverlapVisitor(void *context, const PartOverlap *pair);

typedef enum Probe {
    PROBE_FREE,
    PROBE_OVERLAPPING,
    PROBE_EXHAUSTED, // the work ran out before it could tell
} Probe;

OverlapSet overlap_set_of(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b);

// Begins a step that may take that much work.
static inline void overlap_set_budget(OverlapSet *set, int64_t work) {
    int64_t all = set->work_left + set->work_reserved;
    set->work_left = work < all ? work : all;
    set->work_reserved = all - set->work_left;
}

// Whether the shapes overlap where they are. If SEARCH_WORK is not enough to tell, they do if
// their boxes do.
bool overlap_set_any(OverlapSet *set);

// The bounding box of either shape. It is grown a little, so that even the boxes of two lines
// overlap.
const Part *overlap_set_box(const OverlapSet *set, const Shape *shape, PartStore *store);
Separation overlap_set_box_separation(const OverlapSet *set);

// Visits the pairs of parts that overlap once `a` has moved by `offset`, or some dozens if there
// are more.
Probe overlap_set_probe(OverlapSet *set, Vec2 offset, PartOverlapVisitor *visit, void *context);

// Makes a copied pair outlast its visit.
void overlap_set_retain_pair(const OverlapSet *set, PartOverlap *pair, PartStore stores[2]);
