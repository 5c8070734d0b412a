// Two shapes at fixed angles, and which of their parts overlap when `a` is moved.
#pragma once

#include "geometry/overlap/convex.h"

typedef struct Tangle {
    const Shape *a, *b;
    Pose pose_a, pose_b; // with `a` at the origin
    double tolerance;
    int64_t work_left;
    bool is_undecided; // tangle_holds went by the boxes
} Tangle;

// Two parts that overlap. Their points are lent for as long as it is visited.
typedef struct Snag {
    uint32_t number_a, number_b;
    Part a, b; // a bare line that runs between two parts is given a radius, to make it overlap
    Vec2 normal;
    double depth;
} Snag;

typedef void SnagVisitor(void *context, const Snag *snag);

typedef enum Probe {
    PROBE_FREE,
    PROBE_SNAGGED,
    PROBE_EXHAUSTED, // the work ran out before it could tell
} Probe;

Tangle tangle_of(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b);

static inline void tangle_allow(Tangle *tangle, int64_t work) {
    tangle->work_left = work;
}

// Whether the shapes overlap where they are. If SEARCH_WORK is not enough to tell, they do if
// their boxes do.
bool tangle_holds(Tangle *tangle);

// Of either shape. It is grown a little, so that even the boxes of two lines overlap.
const Part *tangle_box(const Tangle *tangle, const Shape *shape, PartStore *store);
Separation tangle_box_separation(const Tangle *tangle);

// Visits the snags that `a` has after moving by `offset`, or some dozens if there are more.
Probe tangle_probe(Tangle *tangle, Vec2 offset, SnagVisitor *visit, void *context);

// Makes a copied snag outlast its visit.
void tangle_keep(const Tangle *tangle, Snag *snag, PartStore stores[2]);
