// Traversal of the AABB tree, testing the eight children of a node at once with SIMD.
#include "world/broad_phase/tree_rays.h"
#include "world/lanes.h"

#include <float.h>
#include <math.h>

enum {
    LEVEL_PLACES = 24,
    LEAVES_PER_SEARCHER = 4, // that it must test even in a fresh tree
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

LANES_INLINE unsigned lanes_meeting(const TreeNode *node, const TreeEntry *probe, bool mutual) {
    unsigned bits = 0;
    for (int i = 0; i < GROUP; i += LANES) {
        Lanes min_x = lanes_load(node->min_x + i);
        Lanes min_y = lanes_load(node->min_y + i);
        Lanes max_x = lanes_load(node->max_x + i);
        Lanes max_y = lanes_load(node->max_y + i);
        Mask meets = (min_x <= probe->bounds.max_x) & (min_y <= probe->bounds.max_y) &
                     (max_x >= probe->bounds.min_x) & (max_y >= probe->bounds.min_y) &
                     lanes_have_any_flag(node->layers + i, probe->mask);
        bits |=
            mask_bits(mutual ? meets & lanes_have_any_flag(node->masks + i, probe->layer) : meets)
            << i;
    }
    return bits;
}

static const uint8_t count_of_bits[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

// Adds the places of the lanes in `bits`. How many there are is unpredictable, so it writes a whole
// group from a table, and counts only those.
LANES_INLINE size_t append_lanes(uint32_t *places, size_t count, uint32_t first, unsigned bits) {
    typedef uint32_t Four __attribute__((vector_size(4 * sizeof(uint32_t))));
    static const Four lanes_of_bits[16] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    for (uint32_t lane = 0; lane < GROUP; lane += 4) {
        Four four = lanes_of_bits[bits >> lane & 15] + (first + lane);
        memcpy(places + count, &four, sizeof four);
        count += count_of_bits[bits >> lane & 15];
    }
    return count;
}

// The places found on one level, which are the nodes to look at on the next one down.
typedef struct Level {
    uint32_t places[LEVEL_PLACES + GROUP];
    size_t next, count;
} Level;

// A search takes a batch of nodes from one level at a time, so that their loads and tests overlap.
typedef struct Descent {
    Level levels[TREE_MAX_LEVELS + 1];
    uint32_t level; // the lowest with places left
    size_t visits;
} Descent;

LANES_INLINE void descent_start(Descent *descent, const Tree *tree) {
    Level *root = &descent->levels[descent->level = tree->top + 1];
    root->places[0] = root->next = descent->visits = 0;
    root->count = 1;
}

// The next batch of places on level `bottom` that meet the probe. NULL after the last.
LANES_INLINE const Level *descent_next(Descent *descent, const Tree *tree, const TreeEntry *probe,
                                       bool mutual, uint32_t bottom) {
    while (descent->level <= tree->top + 1) {
        Level *above = &descent->levels[descent->level];
        if (descent->level == bottom) {
            descent->level++;
            return above;
        }
        if (above->next == above->count) {
            descent->level++;
            continue;
        }
        Level *own = &descent->levels[--descent->level];
        const TreeNode *nodes = &tree->nodes[tree->level_start[descent->level]];
        size_t count = 0;
        size_t next = above->next;
        for (; next < above->count && count <= LEVEL_PLACES; next++) {
            uint32_t node = above->places[next];
            count = append_lanes(own->places, count, node * GROUP,
                                 lanes_meeting(&nodes[node], probe, mutual));
        }
        descent->visits += next - above->next;
        above->next = next;
        own->next = 0;
        own->count = count;
    }
    return NULL;
}

bool KERNEL(tree_search)(Tree *tree, const TreeEntry *probe, bool mutual, TreeVisitor *visit,
                         void *context) {
    if (tree->count == 0)
        return true;
    const TreeEntry wanted = *probe;
    size_t finds = 0;
    Descent descent;
    descent_start(&descent, tree);
    for (const Level *found; (found = descent_next(&descent, tree, &wanted, mutual, 0));) {
        finds += found->count;
        for (size_t i = 0; i < found->count; i++)
            if (!visit(context, tree->values[found->places[i]]))
                return false;
    }
    count_waste(tree, descent.visits, finds);
    return true;
}

// The marked entries of one leaf.
typedef struct Searchers {
    TreeEntry entries[GROUP], all;
    uint32_t places[GROUP + GROUP];
    size_t count;
} Searchers;

LANES_INLINE void searchers_load(Searchers *searchers, const Tree *tree, uint32_t leaf,
                                 unsigned marks) {
    searchers->count = append_lanes(searchers->places, 0, leaf * GROUP, marks);
    searchers->all = tree_node_entry(&tree->nodes[leaf], searchers->places[0] % GROUP);
    for (size_t i = 0; i < searchers->count; i++) {
        searchers->entries[i] = tree_node_entry(&tree->nodes[leaf], searchers->places[i] % GROUP);
        searchers->all = tree_entry_union(searchers->all, searchers->entries[i]);
    }
}

// The circles that come within reach of one lane of `own`, at their nearest approach.
LANES_INLINE unsigned lanes_passing_near(const SweptCircles *others, const SweptCircles *own,
                                         uint32_t lane) {
    unsigned bits = 0;
    for (int i = 0; i < GROUP; i += LANES) {
        Lanes x = lanes_load(others->x + i) - own->x[lane];
        Lanes y = lanes_load(others->y + i) - own->y[lane];
        Lanes shift_x = lanes_load(others->shift_x + i) - own->shift_x[lane];
        Lanes shift_y = lanes_load(others->shift_y + i) - own->shift_y[lane];
        Lanes reach = lanes_load(others->radius + i) + own->radius[lane];
        Lanes nearest =
            -(x * shift_x + y * shift_y) / (shift_x * shift_x + shift_y * shift_y + FLT_MIN);
        nearest = lanes_clamp(nearest, lanes_of(0), lanes_of(1));
        x += nearest * shift_x;
        y += nearest * shift_y;
        bits |= mask_bits(x * x + y * y <= reach * reach) << i;
    }
    return bits;
}

// One descent, with the box round all of a leaf's marked entries, serves them all. Of two marked
// entries, the one at the lower place finds the other.
bool KERNEL(tree_search_pairs)(Tree *tree, const uint8_t *marks, const SweptCircles *circles,
                               uint32_t leaf, TreePairVisitor *visit, void *context) {
    Searchers searchers;
    searchers_load(&searchers, tree, leaf, marks[leaf]);
    size_t finds = 0;
    Descent descent;
    descent_start(&descent, tree);
    for (const Level *leaves; (leaves = descent_next(&descent, tree, &searchers.all, true, 1));) {
        descent.visits += leaves->count * searchers.count;
        for (size_t i = 0; i < searchers.count; i++) {
            uint32_t found[(LEVEL_PLACES + GROUP + 1) * GROUP];
            size_t count = 0;
            size_t left_out = 0;
            unsigned later_lanes = 0xfeU << searchers.places[i] % GROUP;
            for (size_t at = 0; at < leaves->count; at++) {
                uint32_t other = leaves->places[at];
                unsigned later =
                    -(unsigned)(other > leaf) | (later_lanes & -(unsigned)(other == leaf));
                unsigned bits = lanes_meeting(&tree->nodes[other], &searchers.entries[i], true);
                bits &= later | ~(unsigned)marks[other];
                if (circles) {
                    unsigned apart = bits & ~lanes_passing_near(&circles[other], &circles[leaf],
                                                                searchers.places[i] % GROUP);
                    left_out += count_of_bits[apart & 15] + count_of_bits[apart >> 4];
                    bits ^= apart;
                }
                count = append_lanes(found, count, other * GROUP, bits);
            }
            for (size_t at = 0; at < count; at++)
                found[at] = tree->values[found[at]];
            finds += count;
            if (!visit(context, tree->values[searchers.places[i]], found, count, left_out))
                return false;
        }
    }
    count_waste(tree, descent.visits,
                2 * finds + (size_t)2 * LEAVES_PER_SEARCHER * searchers.count);
    return true;
}

LANES_INLINE unsigned lanes_crossed(const TreeNode *node, Slab x, Slab y, float limit,
                                    float *entered) {
    // Indexing, unlike a choice, cannot become a branch.
    const size_t to_max = offsetof(TreeNode, max_x) - offsetof(TreeNode, min_x);
    const char *start = (const char *)node;
    const float *near_x = (const void *)(start + offsetof(TreeNode, min_x) + x.backwards * to_max);
    const float *far_x = (const void *)(start + offsetof(TreeNode, max_x) - x.backwards * to_max);
    const float *near_y = (const void *)(start + offsetof(TreeNode, min_y) + y.backwards * to_max);
    const float *far_y = (const void *)(start + offsetof(TreeNode, max_y) - y.backwards * to_max);
    unsigned bits = 0;
    for (int i = 0; i < GROUP; i += LANES) {
        Lanes enter = lanes_max((lanes_load(near_x + i) - x.leading) * x.inverse_shift,
                                (lanes_load(near_y + i) - y.leading) * y.inverse_shift);
        Lanes leave = lanes_min((lanes_load(far_x + i) - x.trailing) * x.inverse_shift,
                                (lanes_load(far_y + i) - y.trailing) * y.inverse_shift);
        Mask crossed = lanes_max(enter, lanes_of(0)) <= lanes_min(leave, lanes_of(limit));
        lanes_store(entered + i, lanes_select(crossed, enter, lanes_of(INFINITY)));
        bits |= mask_bits(crossed) << i;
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

void KERNEL(tree_ray_start)(const Tree *tree, TreeRay *ray) {
    for (uint32_t level = 0; level <= tree->top; level++)
        ray->levels[level].pending = 0;
    ray->levels[tree->top + 1] = (TreeRayLevel){
        {0, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}, 0, 1};
    ray->open_levels = 2U << tree->top;
    ray->visits = ray->finds = 0;
}

LANES_INLINE unsigned lanes_at_most(const float *entered, float limit) {
    unsigned bits = 0;
    for (int i = 0; i < GROUP; i += LANES)
        bits |= mask_bits(lanes_load(entered + i) <= lanes_of(limit)) << i;
    return bits;
}

LANES_INLINE float lesser(float a, float b) {
    return a < b ? a : b;
}

// Takes the nearest pending child of the lowest open level. With none, the level is past the top,
// and the rest means nothing.
LANES_INLINE void take_nearest(TreeRay *ray, uint32_t top) {
    ray->level = (uint32_t)__builtin_ctz(ray->open_levels | 4U << top);
    TreeRayLevel *own = &ray->levels[__builtin_ctz(ray->open_levels | 2U << top)];
    const float *at = own->entered;
    float nearest = lesser(lesser(lesser(at[0], at[1]), lesser(at[2], at[3])),
                           lesser(lesser(at[4], at[5]), lesser(at[6], at[7])));
    uint32_t lane = (uint32_t)__builtin_ctz(lanes_at_most(at, nearest) | 1U << (GROUP - 1));
    own->entered[lane] = INFINITY;
    own->pending &= ~(1U << lane);
    ray->open_levels &= ~((uint32_t)(own->pending == 0) << ray->level);
    ray->place = own->node * GROUP + lane;
}

LANES_INLINE void enter_node(const Tree *tree, uint32_t mask, TreeRay *ray) {
    uint32_t level = ray->level - 1;
    const TreeNode *node = &tree->nodes[tree->level_start[level] + ray->place];
    TreeRayLevel *own = &ray->levels[level];
    __builtin_prefetch(&tree->values[level == 0 ? (size_t)ray->place * GROUP : 0]);
    own->node = ray->place;
    own->pending = lanes_crossed(node, ray->x, ray->y, ray->limit, own->entered);
    for (int lane = 0; mask != UINT32_MAX && lane < GROUP; lane++)
        if (!(node->layers[lane] & mask)) {
            own->entered[lane] = INFINITY;
            own->pending &= ~(1U << lane);
        }
    ray->open_levels |= (uint32_t)(own->pending != 0) << level;
    ray->visits++;
}

// Drops the pending children that a lower limit has put out of reach.
LANES_INLINE void apply_limit(TreeRay *ray, uint32_t top) {
    for (uint32_t level = 0; ray->visits > 0 && level <= top; level++) {
        TreeRayLevel *own = &ray->levels[level];
        own->pending &= lanes_at_most(own->entered, ray->limit);
        ray->open_levels &= ~((uint32_t)(own->pending == 0) << level);
    }
}

size_t KERNEL(tree_rays_advance)(Tree *tree, uint32_t mask, TreeRay **rays, size_t count) {
    const uint32_t top = tree->top;
    TreeRay *descending[TREE_RAY_BATCH];
    for (size_t i = 0; i < count; i++)
        apply_limit(descending[i] = rays[i], top);
    for (size_t left = count; left > 0;) {
        size_t kept = 0;
        for (size_t i = 0; i < left; i++) {
            TreeRay *ray = descending[kept] = descending[i];
            take_nearest(ray, top);
            kept += ray->level - 1 <= top;
        }
        for (size_t i = 0; i < kept; i++)
            enter_node(tree, mask, descending[i]);
        left = kept;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        TreeRay *ray = rays[i];
        if (ray->level > 0) {
            count_waste(tree, ray->visits, 2 * (size_t)ray->finds);
            continue;
        }
        ray->value = tree->values[ray->place];
        ray->finds++;
        rays[kept++] = ray;
    }
    return kept;
}
