#include "world/lanes.h"
#include "world/tree.h"

enum {
    STACK_DEPTH = GROUP * TREE_MAX_LEVELS,
};

// A lane of some node: at level 0 an entry, and above that the node below.
typedef struct Branch {
    uint32_t level, place;
} Branch;

// A fresh tree needs about two nodes on each level, and one more for every few finds.
static void count_waste(Tree *tree, size_t visits, size_t finds) {
    size_t expected = 2 * ((size_t)tree->top + 1) + finds / 2;
    if (tree->changes > 0 && visits > expected)
        tree->wasted_visits += visits - expected;
}

LANES_INLINE unsigned lanes_meeting(const Node *node, Bounds bounds) {
    unsigned bits = 0;
    for (int i = 0; i < GROUP; i += LANES)
        bits |= mask_bits((lanes_load(node->min_x + i) <= bounds.max_x) &
                          (lanes_load(node->min_y + i) <= bounds.max_y) &
                          (lanes_load(node->max_x + i) >= bounds.min_x) &
                          (lanes_load(node->max_y + i) >= bounds.min_y))
                << i;
    return bits;
}

bool KERNEL(tree_search)(Tree *tree, const Entry *probe, bool mutual, TreeVisitor *visit,
                         void *context) {
    if (tree->count == 0)
        return true;
    const Entry wanted = *probe;
    Branch stack[STACK_DEPTH];
    stack[0] = (Branch){tree->top + 1, 0};
    size_t visits = 0;
    size_t finds = 0;
    for (size_t depth = 1; depth > 0; visits++) {
        Branch branch = stack[--depth];
        uint32_t level = branch.level - 1;
        const Node *node = &tree->nodes[tree->level_start[level] + branch.place];
        for (unsigned bits = lanes_meeting(node, wanted.bounds); bits != 0; bits &= bits - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(bits);
            if (!(node->layers[lane] & wanted.mask) ||
                (mutual && !(node->masks[lane] & wanted.layer)))
                continue;
            uint32_t place = branch.place * GROUP + lane;
            if (level > 0) {
                stack[depth++] = (Branch){level, place};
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

// A cast takes a node's children nearest first. To find the next without branching, each has a
// rank: a whole number, exact in a float, made of the fraction at which it is entered and its lane.
#define RANKS_PER_CAST 0x1p20F
// Adding and then subtracting this rounds to a multiple of GROUP.
#define RANK_ROUNDER 0x1.8p26F

// A cast along one axis: when its leading side reaches a box, and when its trailing side leaves.
typedef struct Slab {
    float leading, trailing, ranks_per_length;
    size_t near_offset, far_offset; // of the sides in a node
} Slab;

// A node that the cast is inside of.
typedef struct Stop {
    float ranks[GROUP];
    float last_rank;
    uint32_t place;
    const Node *node;
} Stop;

LANES_INLINE Slab slab_of(float min, float max, float shift, size_t min_offset, size_t max_offset) {
    // Not zero, because 0 times infinity is no number.
    const float least_shift = 1e-30F;
    const float sides[2] = {max, min};
    const size_t offsets[2] = {min_offset, max_offset};
    bool backwards = signbit(shift);
    float length = fabsf(shift) > least_shift ? fabsf(shift) : least_shift;
    return (Slab){sides[backwards], sides[!backwards], copysignf(RANKS_PER_CAST / length, shift), offsets[backwards], offsets[!backwards]};
}

LANES_INLINE Lanes slab_enters(const Slab *slab, const Node *node, int lane) {
    return (lanes_load((const float *)((const char *)node + slab->near_offset) + lane) - slab->leading) * slab->ranks_per_length;
}

LANES_INLINE Lanes slab_leaves(const Slab *slab, const Node *node, int lane) {
    return (lanes_load((const float *)((const char *)node + slab->far_offset) + lane) - slab->trailing) * slab->ranks_per_length;
}

LANES_INLINE void stop_at(Stop *stop, const Tree *tree, uint32_t level, uint32_t place, const Slab *x, const Slab *y) {
    static const float lane_numbers[GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    const Node *node = &tree->nodes[tree->level_start[level] + place];
    for (int i = 0; i < GROUP; i += LANES) {
        Lanes enter = lanes_max(lanes_max(slab_enters(x, node, i), slab_enters(y, node, i)), lanes_of(0));
        Lanes leave = lanes_min(slab_leaves(x, node, i), slab_leaves(y, node, i));
        Lanes rank = ((enter + RANK_ROUNDER) - RANK_ROUNDER) + lanes_load(lane_numbers + i);
        lanes_store(stop->ranks + i, lanes_select(enter <= leave, rank, lanes_of(INFINITY)));
    }
    stop->last_rank = -1;
    stop->place = place;
    stop->node = node;
}

LANES_INLINE float next_rank(const Stop *stop) {
    Lanes least = lanes_of(INFINITY);
    for (int i = 0; i < GROUP; i += LANES) {
        Lanes ranks = lanes_load(stop->ranks + i);
        least = lanes_min(least, lanes_select(ranks > stop->last_rank, ranks, lanes_of(INFINITY)));
    }
    return lanes_least(least);
}

static float highest_rank(double fraction) {
    return (float)fraction * RANKS_PER_CAST + 2 * GROUP;
}

double KERNEL(tree_cast)(Tree *tree, const TreeCast *cast, double limit, TreeCastVisitor *visit, void *context) {
    if (tree->count == 0)
        return limit;
    const Bounds *from = &cast->bounds;
    Slab x = slab_of(from->min_x, from->max_x, cast->shift_x, offsetof(Node, min_x), offsetof(Node, max_x));
    Slab y = slab_of(from->min_y, from->max_y, cast->shift_y, offsetof(Node, min_y), offsetof(Node, max_y));
    Stop stops[TREE_MAX_LEVELS];
    size_t visits = 1;
    size_t finds = 0;
    stop_at(&stops[tree->top], tree, tree->top, 0, &x, &y);
    for (uint32_t level = tree->top; level <= tree->top;) {
        Stop *stop = &stops[level];
        stop->last_rank = next_rank(stop);
        if (stop->last_rank > highest_rank(limit)) {
            level++;
            continue;
        }
        uint32_t lane = (uint32_t)stop->last_rank % GROUP;
        uint32_t place = stop->place * GROUP + lane;
        if (!(stop->node->layers[lane] & cast->mask))
            continue;
        if (level > 0) {
            level--;
            stop_at(&stops[level], tree, level, place, &x, &y);
            visits++;
            continue;
        }
        double wanted = visit(context, tree->values[place]);
        limit = wanted < limit ? wanted : limit;
        finds++;
    }
    count_waste(tree, visits, 2 * finds);
    return limit;
}
