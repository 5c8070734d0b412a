// Every node splits its items in half, so the tree's depth is log2 of their count. The leaves come
// first in the array, and the root last.
#include "geometry/box_tree.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 32,
};

typedef struct BoxNode {
    Box box;
    uint32_t low, high; // its children; a leaf has its item in `low`
    bool split_on_y;
} BoxNode;

bool box_tree_reserve(Heap *heap, BoxTree *tree, uint32_t count) {
    *tree = (BoxTree){.nodes = heap_alloc(heap, 2 * (size_t)count + 1, sizeof(BoxNode))};
    return tree->nodes != NULL;
}

void box_tree_add(BoxTree *tree, Box box) {
    tree->nodes[tree->count] = (BoxNode){.box = box, .low = tree->count};
    tree->count++;
}

void box_tree_free(BoxTree *tree) {
    heap_free(tree->nodes);
    *tree = (BoxTree){0};
}

static Vec2 twice_centre(const BoxNode *node) {
    return vec_add(node->box.min, node->box.max);
}

// A total order, so that every qsort gives the same result.
static int compare_leaves(const void *left, const void *right) {
    const BoxNode *a = left;
    const BoxNode *b = right;
    Vec2 between = vec_sub(twice_centre(a), twice_centre(b));
    double ahead = a->split_on_y ? between.y : between.x;
    if (ahead != 0)
        return ahead > 0 ? 1 : -1;
    return (a->low > b->low) - (a->low < b->low);
}

static uint32_t build_node(BoxNode *nodes, uint32_t first, uint32_t count, uint32_t *used) {
    if (count == 1)
        return first;
    BoxNode *leaves = nodes + first;
    Box spread = {twice_centre(leaves), twice_centre(leaves)};
    for (uint32_t i = 1; i < count; i++)
        spread = box_union(spread, (Box){twice_centre(&leaves[i]), twice_centre(&leaves[i])});
    bool on_y = spread.max.y - spread.min.y > spread.max.x - spread.min.x;
    for (uint32_t i = 0; i < count; i++)
        leaves[i].split_on_y = on_y;
    qsort(leaves, count, sizeof *leaves, compare_leaves);

    uint32_t low = build_node(nodes, first, count / 2, used);
    uint32_t high = build_node(nodes, first + count / 2, count - count / 2, used);
    nodes[*used] = (BoxNode){box_union(nodes[low].box, nodes[high].box), low, high, on_y};
    return (*used)++;
}

void box_tree_build(BoxTree *tree) {
    uint32_t used = tree->count;
    if (tree->count > 0)
        build_node(tree->nodes, 0, tree->count, &used);
}

bool box_tree_cast(const BoxTree *tree, const BoxCast *cast, BoxVisitor *visit, void *context) {
    bool still = vec_is_zero(cast->shift);
    uint32_t stack[MAX_DEPTH];
    uint32_t depth = 0;
    uint32_t steps = 0;
    bool goes_on = true;
    if (tree->count > 0)
        stack[depth++] = 2 * tree->count - 2;
    for (; goes_on && depth > 0; steps++) {
        uint32_t at = stack[--depth];
        const BoxNode *node = &tree->nodes[at];
        if (!(still ? box_meets(cast->box, node->box) : box_cast_meets(cast, node->box)) ||
            box_cast_clips(cast, node->box))
            continue;
        if (at >= tree->count) {
            bool backwards = (node->split_on_y ? cast->shift.y : cast->shift.x) < 0;
            stack[depth++] = backwards ? node->low : node->high;
            stack[depth++] = backwards ? node->high : node->low;
        } else {
            goes_on = visit(context, node->low);
        }
    }
    box_cast_charge(cast, steps);
    return goes_on;
}

bool box_tree_visit(const BoxTree *tree, Box box, BoxVisitor *visit, void *context) {
    BoxCast cast = box_cast_still(box);
    return box_tree_cast(tree, &cast, visit, context);
}
