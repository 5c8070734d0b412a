// An AABB tree with eight children to a node, stored level by level so that it needs no pointers:
// entry e is lane e % 8 of leaf e / 8, and likewise upwards.
//
// An update only widens the boxes above it, which is cheap but degrades the tree. Searches count
// the nodes that they visit in vain, and the tree is rebuilt once that waste has cost as much as a
// rebuild would.
#pragma once

#include "base/heap.h"
#include "world/kernel.h"

#include <stdint.h>

enum {
    TREE_MAX_LEVELS = 8,
    TREE_COLUMNS = 3,
};

// Floats, rounded outwards.
typedef struct Bounds {
    float min_x, min_y, max_x, max_y;
} Bounds;

// An entry is found only by a probe whose layer is in its mask, and the reverse.
typedef struct TreeEntry {
    Bounds bounds;
    uint32_t layer, mask;
} TreeEntry;

typedef struct TreeNode {
    float min_x[GROUP], min_y[GROUP], max_x[GROUP], max_y[GROUP];
    uint32_t layers[GROUP], masks[GROUP];
} TreeNode;

static inline TreeEntry tree_node_entry(const TreeNode *node, uint32_t lane) {
    return (TreeEntry){{node->min_x[lane], node->min_y[lane], node->max_x[lane], node->max_y[lane]},
                       node->layers[lane],
                       node->masks[lane]};
}

static inline TreeEntry tree_entry_union(TreeEntry a, TreeEntry b) {
    Bounds one = a.bounds;
    Bounds other = b.bounds;
    return (TreeEntry){{one.min_x < other.min_x ? one.min_x : other.min_x,
                        one.min_y < other.min_y ? one.min_y : other.min_y,
                        one.max_x > other.max_x ? one.max_x : other.max_x,
                        one.max_y > other.max_y ? one.max_y : other.max_y},
                       a.layer | b.layer,
                       a.mask | b.mask};
}

static inline void node_prefetch(const TreeNode *node) {
    __builtin_prefetch(node->min_x);
    __builtin_prefetch(node->max_x);
    __builtin_prefetch(node->layers);
    __builtin_prefetch(&node->masks[GROUP - 1]);
}

typedef struct Tree {
    TreeNode *nodes;
    uint32_t level_start[TREE_MAX_LEVELS]; // leaves first
    uint32_t *values;                      // by place; a vacant place holds the next vacant one
    uint32_t capacity, used, count;        // `used` counts vacant places too
    uint32_t vacant;                       // the first such place plus 1, or 0
    uint32_t top;                          // the root's level
    size_t changes, changes_since_refit;   // since the last rebuild; the last refit
    size_t wasted_visits;
} Tree;

// The entries of a leaf as circles that move in straight lines. An infinite one meets all others.
typedef struct SweptCircles {
    float x[GROUP], y[GROUP], shift_x[GROUP], shift_y[GROUP], radius[GROUP];
} SweptCircles;

static inline size_t tree_leaf_count(const Tree *tree) {
    return (tree->used + GROUP - 1) / GROUP;
}

typedef bool TreeVisitor(void *context, uint32_t value);
// `left_out` counts the entries whose boxes meet, but not their circles.
typedef bool TreePairVisitor(void *context, uint32_t value, const uint32_t *others, size_t count,
                             size_t left_out);
typedef double TreeCastVisitor(void *context, uint32_t value);

// An array, indexed by value, that a visitor will read. The cast fetches from it ahead of the
// visit.
typedef struct TreeColumn {
    const void *items;
    size_t item_bytes;
} TreeColumn;

// A box moving by `shift`.
typedef struct TreeCast {
    Bounds bounds;
    float shift_x, shift_y;
    uint32_t mask;
    TreeColumn columns[TREE_COLUMNS];
} TreeCast;

bool tree_reserve(Heap *heap, Tree *tree, uint32_t capacity);
void tree_free(Tree *tree);

// Returns the entry's place. Capacity must have been reserved.
uint32_t tree_insert(Tree *tree, uint32_t value, TreeEntry entry);
void tree_update(Tree *tree, uint32_t place, TreeEntry entry);
void tree_remove(Tree *tree, uint32_t place);

// For validation: whether `value` is at `place` with these bounds, inside every box above it.
bool tree_holds(const Tree *tree, uint32_t place, uint32_t value, Bounds bounds);

void tree_prefetch(const Tree *tree, uint32_t place);

bool tree_is_due_for_rebuild(const Tree *tree);
// Refits or rebuilds the tree if that is worth it. A rebuild rewrites `places`, indexed by value.
void tree_optimize(Heap *heap, Tree *tree, uint32_t *places);

// With `mutual` false, the entries' masks are ignored.
KERNEL_DECLARE(bool, tree_search, Tree *tree, const TreeEntry *probe, bool mutual,
               TreeVisitor *visit, void *context);
// Finds the pairs that the marked entries of a leaf make with the tree's other entries. `marks` has
// a bit for each place, and this leaf must have some. Over all leaves, each pair is found once.
// With `circles`, which has an item for each leaf, a pair's circles must meet too.
KERNEL_DECLARE(bool, tree_search_pairs, Tree *tree, const uint8_t *marks,
               const SweptCircles *circles, uint32_t leaf, TreePairVisitor *visit, void *context);
// Looks no further than the fraction `limit`, and returns it as the visitor has lowered it.
KERNEL_DECLARE(double, tree_cast, Tree *tree, const TreeCast *cast, double limit,
               TreeCastVisitor *visit, void *context);
