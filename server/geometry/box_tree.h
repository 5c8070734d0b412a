// An AABB tree that is built once and then only searched. Its shape, and so the order of a
// visit, depends on nothing but the boxes.
#pragma once

#include "base/heap.h"
#include "geometry/box_cast.h"

// A zeroed one is empty.
typedef struct BoxTree {
    struct BoxNode *nodes;
    uint32_t count; // of items
} BoxTree;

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
