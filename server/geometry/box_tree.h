// A tree of boxes that is built once and then only searched. Its shape, and so the order of a
// visit, depends on nothing but the boxes.
#pragma once

#include "base/heap.h"
#include "geometry/vec.h"

#include <stdint.h>

// A zeroed one is empty.
typedef struct BoxTree {
    struct BoxNode *nodes;
    uint32_t count; // of items
} BoxTree;

// A box on the move, of which only the way up to `*fraction` is still wanted.
typedef struct BoxCast {
    Box box;
    Vec2 shift;
    const double *fraction;
} BoxCast;

// Return false to stop.
typedef bool BoxVisitor(void *context, uint32_t item);

// Reserve once, add at most that many boxes, then build. Items are numbered as they were added.
bool box_tree_reserve(Heap *heap, BoxTree *tree, uint32_t count);
void box_tree_add(BoxTree *tree, Box box);
void box_tree_build(BoxTree *tree);
void box_tree_free(BoxTree *tree);

// Both are false if stopped.
bool box_tree_visit(const BoxTree *tree, Box box, BoxVisitor *visit, void *context);
bool box_tree_cast(const BoxTree *tree, const BoxCast *cast, BoxVisitor *visit, void *context);

// The box around the part of the way that is still wanted.
static inline Box box_cast_bounds(const BoxCast *cast) {
    return box_swept(cast->box, vec_scale(cast->shift, *cast->fraction));
}

static inline bool box_cast_meets(const BoxCast *cast, Box target) {
    if (!box_meets(box_cast_bounds(cast), target))
        return false;
    // The one other separating axis is square to the shift. All lengths here are doubled.
    Vec2 between = vec_add(vec_sub(target.min, cast->box.min), vec_sub(target.max, cast->box.max));
    Vec2 sizes = vec_add(vec_sub(target.max, target.min), vec_sub(cast->box.max, cast->box.min));
    return fabs(vec_cross(cast->shift, between)) <=
           fabs(cast->shift.x) * sizes.y + fabs(cast->shift.y) * sizes.x;
}
