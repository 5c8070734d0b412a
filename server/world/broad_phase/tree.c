#include "world/broad_phase/tree.h"

#include "base/array.h"

#include <assert.h>
#include <float.h>
#include <string.h>

enum {
    // A rebuild costs about as much as this many node visits for each entry.
    VISITS_PER_REBUILT_ENTRY = 6,
    // Boxes are tightened when one entry in this many has changed.
    ENTRIES_PER_REFIT_CHANGE = 3,
};

static const TreeEntry NOTHING = {{FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX}, 0, 0};

static uint32_t groups_for(uint32_t count) {
    return (count + GROUP - 1) / GROUP;
}

static TreeNode *node_of(const Tree *tree, uint32_t level, uint32_t place) {
    return &tree->nodes[tree->level_start[level] + place / GROUP];
}

static TreeEntry entry_get(const Tree *tree, uint32_t level, uint32_t place) {
    return tree_node_entry(node_of(tree, level, place), place % GROUP);
}

static void entry_set(Tree *tree, uint32_t level, uint32_t place, TreeEntry entry) {
    TreeNode *node = node_of(tree, level, place);
    uint32_t lane = place % GROUP;
    node->min_x[lane] = entry.bounds.min_x;
    node->min_y[lane] = entry.bounds.min_y;
    node->max_x[lane] = entry.bounds.max_x;
    node->max_y[lane] = entry.bounds.max_y;
    node->layers[lane] = entry.layer;
    node->masks[lane] = entry.mask;
}

static float lesser(float a, float b) {
    return a < b ? a : b;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static inline bool entry_contains(TreeEntry outer, TreeEntry inner) {
    return (outer.bounds.min_x <= inner.bounds.min_x) & (outer.bounds.min_y <= inner.bounds.min_y) &
           (outer.bounds.max_x >= inner.bounds.max_x) & (outer.bounds.max_y >= inner.bounds.max_y) &
           !(inner.layer & ~outer.layer) & !(inner.mask & ~outer.mask);
}

// Works out the root's level and every box above the leaves.
static void refit(Tree *tree) {
    tree->top = 0;
    for (uint32_t nodes = groups_for(tree->used); nodes > 1; nodes = groups_for(nodes)) {
        for (uint32_t node = 0; node < groups_for(nodes) * GROUP; node++) {
            TreeEntry all = NOTHING;
            for (uint32_t lane = 0; node < nodes && lane < GROUP; lane++)
                all = tree_entry_union(all, entry_get(tree, tree->top, node * GROUP + lane));
            entry_set(tree, tree->top + 1, node, all);
        }
        tree->top++;
    }
    tree->changes_since_refit = 0;
}

bool tree_reserve(Heap *heap, Tree *tree, uint32_t capacity) {
    if (capacity <= tree->capacity)
        return true;
    Tree grown = *tree;
    grown.capacity = capacity;
    uint32_t total = 0;
    for (uint32_t level = 0, nodes = capacity; level < TREE_MAX_LEVELS; level++) {
        grown.level_start[level] = total;
        nodes = groups_for(nodes);
        total += nodes;
    }
    grown.nodes = heap_resize(heap, NULL, total, sizeof(TreeNode));
    grown.values = grown.nodes ? heap_resize(heap, tree->values, capacity, sizeof(uint32_t)) : NULL;
    if (!grown.values) {
        heap_free(grown.nodes);
        return false;
    }
    for (uint32_t place = 0; place < total * GROUP; place++)
        entry_set(&grown, 0, place, place < tree->used ? entry_get(tree, 0, place) : NOTHING);
    heap_free(tree->nodes);
    *tree = grown;
    refit(tree);
    return true;
}

void tree_free(Tree *tree) {
    heap_free(tree->nodes);
    heap_free(tree->values);
    *tree = (Tree){0};
}

uint32_t tree_insert(Tree *tree, uint32_t value, TreeEntry entry) {
    assert(tree->count < tree->capacity);
    uint32_t place = tree->vacant ? tree->vacant - 1 : tree->used++;
    if (tree->vacant)
        tree->vacant = tree->values[place];
    tree->values[place] = value;
    tree->count++;
    if (place >> (3 * tree->top) >= GROUP)
        refit(tree);
    tree_update(tree, place, entry);
    return place;
}

void tree_update(Tree *tree, uint32_t place, TreeEntry entry) {
    entry_set(tree, 0, place, entry);
    for (uint32_t level = 1; level <= tree->top; level++) {
        place /= GROUP;
        TreeEntry above = entry_get(tree, level, place);
        if (entry_contains(above, entry))
            break;
        entry_set(tree, level, place, tree_entry_union(above, entry));
    }
    tree->changes++;
    tree->changes_since_refit++;
}

bool tree_holds(const Tree *tree, uint32_t place, uint32_t value, Bounds bounds) {
    if (place >= tree->used || tree->values[place] != value)
        return false;
    TreeEntry leaf = entry_get(tree, 0, place);
    TreeEntry wanted = {bounds, leaf.layer, leaf.mask};
    bool holds = entry_contains(wanted, leaf);
    for (uint32_t level = 0; level <= tree->top; level++, place /= GROUP)
        holds = holds && entry_contains(entry_get(tree, level, place), wanted);
    return holds;
}

void tree_prefetch(const Tree *tree, uint32_t place) {
    node_prefetch(node_of(tree, 0, place));
}

void tree_remove(Tree *tree, uint32_t place) {
    tree_update(tree, place, NOTHING);
    tree->values[place] = tree->vacant;
    tree->vacant = place + 1;
    tree->count--;
}

// A rebuild treats a box as a point in four dimensions, which separates large boxes from small
// ones.
typedef struct Item {
    float sides[4];
    uint32_t place;
} Item;

static int widest_side(const Item *items, uint32_t count) {
    // A sample is enough, and saves a pass over everything at each level.
    uint32_t stride = count / 16 + 1;
    int widest = 0;
    float widest_spread = 0;
    for (int side = 0; side < 4; side++) {
        float low = FLT_MAX;
        float high = -FLT_MAX;
        for (uint32_t i = 0; i < count; i += stride) {
            low = lesser(low, items[i].sides[side]);
            high = greater(high, items[i].sides[side]);
        }
        widest = high - low > widest_spread ? side : widest;
        widest_spread = greater(high - low, widest_spread);
    }
    return widest;
}

// Moves the items below the pivot, or equal to it as well, to the front, without branching on them.
static inline uint32_t partition(Item *items, uint32_t count, int side, float pivot,
                                 bool or_equal) {
    uint32_t front = 0;
    for (uint32_t i = 0; i < count; i++) {
        Item item = items[i];
        bool goes_first = or_equal ? items[i].sides[side] <= pivot : items[i].sides[side] < pivot;
        items[i] = items[front];
        items[front] = item;
        front += goes_first;
    }
    return front;
}

static void move_least_to_front(Item *items, uint32_t count, uint32_t wanted, int side) {
    // Quickselect. Pivots are seeded from the address, so that no order of input is always slow.
    // The tree's layout decides no result.
    uint64_t random_state = (uintptr_t)items;
    while (wanted > 0 && wanted < count) {
        random_state = random_state * 6364136223846793005U + 1442695040888963407U;
        float pivot = items[(random_state >> 32) * count >> 32].sides[side];
        uint32_t front = partition(items, count, side, pivot, false);
        if (front == 0) {
            front = partition(items, count, side, pivot, true);
            if (wanted <= front)
                return;
        }
        if (wanted < front) {
            count = front;
        } else {
            items += front;
            count -= front;
            wanted -= front;
        }
    }
}

// Sorts the items top-down by median splits, each on a boundary between subtrees.
static void arrange(Item *items, uint32_t count) {
    while (count > GROUP) {
        uint32_t subtree = GROUP;
        while (subtree * GROUP < count)
            subtree *= GROUP;
        uint32_t half = (count + subtree - 1) / subtree / 2 * subtree;
        move_least_to_front(items, count, half, widest_side(items, count));
        arrange(items, half);
        items += half;
        count -= half;
    }
}

typedef struct Label {
    uint32_t value, layer, mask;
} Label;

static void rebuild(Tree *tree, Item *items, Label *labels, uint32_t *places) {
    uint32_t count = 0;
    for (uint32_t place = 0; place < tree->used; place++) {
        TreeEntry entry = entry_get(tree, 0, place);
        Bounds bounds = entry.bounds;
        labels[place] = (Label){tree->values[place], entry.layer, entry.mask};
        if (bounds.min_x <= bounds.max_x)
            items[count++] =
                (Item){{bounds.min_x, bounds.min_y, bounds.max_x, bounds.max_y}, place};
    }
    assert(count == tree->count);
    arrange(items, count);
    for (uint32_t place = 0; place < count; place++) {
        const float *sides = items[place].sides;
        Label label = labels[items[place].place];
        entry_set(tree, 0, place,
                  (TreeEntry){{sides[0], sides[1], sides[2], sides[3]}, label.layer, label.mask});
        tree->values[place] = label.value;
        places[label.value] = place;
    }
    for (uint32_t place = count; place < tree->used; place++)
        entry_set(tree, 0, place, NOTHING);
    tree->used = count;
    tree->vacant = 0;
    tree->changes = 0;
    refit(tree);
}

bool tree_is_due_for_rebuild(const Tree *tree) {
    return tree->wasted_visits > (size_t)tree->used * VISITS_PER_REBUILT_ENTRY;
}

void tree_optimize(Heap *heap, Tree *tree, uint32_t *places) {
    if (tree->changes == 0)
        return;
    if (tree_is_due_for_rebuild(tree)) {
        // Without the memory the tree stays slow, but right.
        Item *items = heap_resize(heap, NULL, tree->used, sizeof(Item) + sizeof(Label));
        if (items)
            rebuild(tree, items, (Label *)(items + tree->used), places);
        heap_free(items);
        tree->wasted_visits = 0;
    } else if (tree->changes_since_refit * ENTRIES_PER_REFIT_CHANGE > tree->used) {
        refit(tree);
    }
}
