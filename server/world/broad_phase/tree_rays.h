// Many rays through one tree at once. A single ray spends its time on mispredicted branches and on
// waiting for one node after another. Here a step has no branch, and the rays take their steps in
// turn, so the processor overlaps them. Each ray pauses at its next entry, for the caller to test.
#pragma once

#include "world/broad_phase/tree.h"

#include <stddef.h>

enum {
    TREE_RAY_BATCH = 64,
};

// A cast along one axis: when its leading side reaches a box, and when its trailing side leaves.
typedef struct Slab {
    float leading, trailing, inverse_shift;
    bool backwards;
} Slab;

static inline Slab slab_of(float min, float max, float shift) {
    // A finite stand-in for 1/0, because 0 times infinity is NaN.
    const float steep = 1e30F;
    bool backwards = shift < -1 / steep;
    const float sides[] = {max, min};
    return (Slab){sides[backwards], sides[!backwards],
                  __builtin_fabsf(shift) > 1 / steep ? 1 / shift : steep, backwards};
}

// The node that a ray is in at one level, and which of its children are still to be visited.
typedef struct TreeRayLevel {
    float entered[GROUP];   // the fraction at which the ray enters each, or INFINITY
    uint32_t node, pending; // `pending` has a bit for each
} TreeRayLevel;

typedef struct TreeRay {
    Slab x, y;
    float limit;    // the caller may lower it between calls
    uint32_t value; // of the entry that it has reached

    uint32_t open_levels;  // a bit for each level with children pending
    uint32_t level, place; // of the child that it has reached
    uint32_t visits, finds;
    TreeRayLevel levels[TREE_MAX_LEVELS + 1]; // the one above the root's has the root as its child
} TreeRay;

// Sets a ray, which was once zeroed and whose slabs and limit are given, before the root of a tree
// that is not empty.
KERNEL_DECLARE(void, tree_ray_start, const Tree *tree, TreeRay *ray);

// Takes each of at most TREE_RAY_BATCH rays to the next entry on its way that has a layer in
// `mask`, the nearer ones mostly first. Drops from the list those that have none, and returns how
// many are left.
KERNEL_DECLARE(size_t, tree_rays_advance, Tree *tree, uint32_t mask, TreeRay **rays, size_t count);
