// Traversal of the AABB tree, testing the eight children of a node at once with SIMD.
#include "world/broad_phase/tree.h"
#include "world/lanes.h"

enum {
    STACK_DEPTH = GROUP * TREE_MAX_LEVELS,
};

// A lane of some node: at level 0 an entry, and above that the node below.
typedef struct Branch {
    uint32_t level, place;
    float fraction;
} Branch;

// Counts the visits that a freshly built tree would have saved. Such a tree needs about two nodes
// on each level, and one more for every few finds.
static void count_waste(Tree *tree, size_t visits, size_t finds) {
    size_t expected = 2 * ((size_t)tree->top + 1) + finds / 2;
    if (tree->changes > 0 && visits > expected)
        tree->wasted_visits += visits - expected;
}

LANES_INLINE unsigned lanes_meeting(const TreeNode *node, Bounds bounds) {
    unsigned bits = 0;
    for (int i = 0; i < GROUP; i += LANES) {
        Lanes min_x = lanes_load(node->min_x + i);
        Lanes min_y = lanes_load(node->min_y + i);
        Lanes max_x = lanes_load(node->max_x + i);
        Lanes max_y = lanes_load(node->max_y + i);
        bits |= mask_bits((min_x <= bounds.max_x) & (min_y <= bounds.max_y) &
                          (max_x >= bounds.min_x) & (max_y >= bounds.min_y))
                << i;
    }
    return bits;
}

bool KERNEL(tree_search)(Tree *tree, const TreeEntry *probe, bool mutual, TreeVisitor *visit,
                         void *context) {
    if (tree->count == 0)
        return true;
    const TreeEntry wanted = *probe;
    Branch stack[STACK_DEPTH];
    stack[0] = (Branch){tree->top + 1, 0, 0};
    size_t visits = 0;
    size_t finds = 0;
    for (size_t depth = 1; depth > 0; visits++) {
        Branch branch = stack[--depth];
        uint32_t level = branch.level - 1;
        const TreeNode *node = &tree->nodes[tree->level_start[level] + branch.place];
        if (level == 0)
            __builtin_prefetch(&tree->values[(size_t)branch.place * GROUP]);
        for (unsigned bits = lanes_meeting(node, wanted.bounds); bits != 0; bits &= bits - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(bits);
            if (!(node->layers[lane] & wanted.mask) ||
                (mutual && !(node->masks[lane] & wanted.layer)))
                continue;
            uint32_t place = branch.place * GROUP + lane;
            if (level > 0) {
                stack[depth++] = (Branch){level, place, 0};
                continue;
            }
            finds++;
            if (!visit(context, tree->values[place]))
                return false;
        }
    }
    count_waste(tree, visits, finds);
    return true;
}

// A cast along one axis: when its leading side reaches a box, and when its trailing side leaves.
typedef struct Slab {
    float leading, trailing, inverse_shift;
    bool backwards;
} Slab;

static Slab slab_of(float min, float max, float shift) {
    // A finite stand-in for 1/0, because 0 times infinity is NaN.
    const float steep = 1e30F;
    if (shift < -1 / steep)
        return (Slab){min, max, 1 / shift, true};
    return (Slab){max, min, shift > 1 / steep ? 1 / shift : steep, false};
}

LANES_INLINE unsigned lanes_crossed(const TreeNode *node, Slab x, Slab y, float limit,
                                    float *entered) {
    const float *near_x = x.backwards ? node->max_x : node->min_x;
    const float *far_x = x.backwards ? node->min_x : node->max_x;
    const float *near_y = y.backwards ? node->max_y : node->min_y;
    const float *far_y = y.backwards ? node->min_y : node->max_y;
    unsigned bits = 0;
    for (int i = 0; i < GROUP; i += LANES) {
        Lanes enter = lanes_max((lanes_load(near_x + i) - x.leading) * x.inverse_shift,
                                (lanes_load(near_y + i) - y.leading) * y.inverse_shift);
        Lanes leave = lanes_min((lanes_load(far_x + i) - x.trailing) * x.inverse_shift,
                                (lanes_load(far_y + i) - y.trailing) * y.inverse_shift);
        lanes_store(entered + i, enter);
        bits |= mask_bits(lanes_max(enter, lanes_of(0)) <= lanes_min(leave, lanes_of(limit))) << i;
    }
    return bits;
}

LANES_INLINE void prefetch_branch(const Tree *tree, const TreeCast *cast, uint32_t level,
                                  uint32_t place) {
    if (level > 0) {
        node_prefetch(&tree->nodes[tree->level_start[level - 1] + place]);
        return;
    }
    for (int i = 0; i < TREE_COLUMNS; i++)
        __builtin_prefetch((const char *)cast->columns[i].items +
                           tree->values[place] * cast->columns[i].item_bytes);
}

double KERNEL(tree_cast)(Tree *tree, const TreeCast *cast, double limit, TreeCastVisitor *visit,
                         void *context) {
    if (tree->count == 0)
        return limit;
    Slab x = slab_of(cast->bounds.min_x, cast->bounds.max_x, cast->shift_x);
    Slab y = slab_of(cast->bounds.min_y, cast->bounds.max_y, cast->shift_y);
    Branch stack[STACK_DEPTH];
    stack[0] = (Branch){tree->top + 1, 0, 0};
    size_t visits = 0;
    size_t finds = 0;
    for (size_t depth = 1; depth > 0;) {
        Branch branch = stack[--depth];
        if (branch.fraction > (float)limit)
            continue;
        if (branch.level == 0) {
            double wanted = visit(context, tree->values[branch.place]);
            limit = wanted < limit ? wanted : limit;
            finds++;
            continue;
        }
        uint32_t level = branch.level - 1;
        const TreeNode *node = &tree->nodes[tree->level_start[level] + branch.place];
        if (level == 0)
            __builtin_prefetch(&tree->values[(size_t)branch.place * GROUP]);
        float entered[GROUP];
        size_t first = depth;
        visits++;
        for (unsigned bits = lanes_crossed(node, x, y, (float)limit, entered); bits != 0;
             bits &= bits - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(bits);
            if (!(node->layers[lane] & cast->mask))
                continue;
            prefetch_branch(tree, cast, level, branch.place * GROUP + lane);
            // The nearest child goes on top.
            size_t at = depth++;
            for (; at > first && stack[at - 1].fraction < entered[lane]; at--)
                stack[at] = stack[at - 1];
            stack[at] = (Branch){level, branch.place * GROUP + lane, entered[lane]};
        }
    }
    count_waste(tree, visits, 2 * finds);
    return limit;
}
