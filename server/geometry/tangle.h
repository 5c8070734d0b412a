// Two shapes at fixed angles, and which of their parts overlap when `a` is moved.
#pragma once

#include "geometry/shape.h"

// Work is counted in edges visited, never in time, so that it runs out alike everywhere.
#define WORK_UNLIMITED INT64_MAX

typedef struct Tangle {
    const Shape *a, *b;
    Pose pose_a, pose_b; // with `a` at the origin
    double tolerance;
    int64_t work_left;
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

// Whether the shapes overlap where they are, whatever that takes.
bool tangle_holds(Tangle *tangle);

// Visits the snags that `a` has after moving by `offset`, or some dozens if there are more.
Probe tangle_probe(Tangle *tangle, Vec2 offset, SnagVisitor *visit, void *context);

// Makes a copied snag outlast its visit.
void tangle_keep(const Tangle *tangle, Snag *snag, PartStore stores[2]);
