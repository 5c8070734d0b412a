// Pairs within the moving tree are found a leaf at a time. Those between it and the static tree are
// found a sprite at a time.
#include "world/broad_phase/pair_search.h"

#include "geometry/overlap/overlap.h"
#include "world/broad_phase/broad_phase.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/broad_phase/swept_circles.h"
#include "world/state.h"
#include "world/store/read.h"

enum {
    SEARCH_NS = 300, // for each moved proxy
    MOST_TRIES = 4,  // one on several threads, one for each tree's rebuild, and the last
};

// What one thread needs.
typedef struct Search {
    const World *world;
    const uint8_t *marks;
    const SweptCircles *circles;
    Tree moving_tree, static_tree; // copies, in which it counts its own waste
    bool may_give_up;              // on a tree that is due for a rebuild
    size_t most, most_overlaps, overlaps;
    KeyedArray found;
    Slot slot;
    PairSearchResult result;
    bool finished;
} Search;

static bool stop(Search *search, PairSearchResult result) {
    search->result = result;
    return false;
}

static bool count_overlap(Search *search, Slot a, Slot b) {
    const World *world = search->world;
    const Pose *pose = world->sprites.pose;
    search->overlaps +=
        !pair_is_exempt(world, a, b) &&
        shapes_overlap(world_shape(world, a), pose[a], world_shape(world, b), pose[b]);
    return search->overlaps <= search->most_overlaps || stop(search, PAIRS_TOO_MANY);
}

// The trees filter by layer alone.
static bool add_pairs(Search *search, Slot slot, const Slot *others, size_t count) {
    const World *world = search->world;
    const SpriteHeader *header = world->sprites.header;
    KeyedArray *found = &search->found;
    if (!array_reserve(world->heap, found, found->count + count))
        return stop(search, PAIRS_OUT_OF_MEMORY);
    for (const Slot *other = others; other < others + count; other++) {
        if (pair_shares_group(world, slot, *other))
            continue;
        if (found->count == search->most)
            return stop(search, PAIRS_TOO_MANY);
        // Which id is the lower is unpredictable, so nothing branches on it.
        Slot a = slot ^ ((slot ^ *other) & -(uint32_t)(header[*other].id < header[slot].id));
        Slot b = a ^ slot ^ *other;
        found->items[found->count++] = (Keyed){(uint64_t)header[a].id << 32 | header[b].id, a, b};
        if (search->most_overlaps != SIZE_MAX && !count_overlap(search, a, b))
            return false;
    }
    return true;
}

// Pairs that are left out still count, or the limit on pairs whose boxes meet would hold only when
// the caches happened to call for a recount.
static bool add_leaf_pairs(void *context, Slot slot, const Slot *others, size_t count,
                           size_t left_out) {
    Search *search = context;
    if (left_out > search->most - search->found.count)
        return stop(search, PAIRS_TOO_MANY);
    search->most -= left_out;
    return add_pairs(search, slot, others, count);
}

// If both proxies moved, the one that is not static adds the pair.
static bool add_pair_across_trees(void *context, Slot other) {
    Search *search = context;
    return (world_flags(search->world, other) & (PROXY_MOVED | IS_STATIC)) == PROXY_MOVED ||
           add_pairs(search, search->slot, &other, 1);
}

static bool gives_up(const Search *search, const Tree *tree) {
    return search->may_give_up && tree_is_due_for_rebuild(tree);
}

static bool search_leaves(Search *search, size_t first, size_t end) {
    __auto_type kernel = KERNEL_FOR(search->world->backend, tree_search_pairs);
    Tree *tree = &search->moving_tree;
    for (size_t leaf = first; leaf < end; leaf++)
        if (search->marks[leaf] != 0 &&
            (gives_up(search, tree) ||
             !kernel(tree, search->marks, search->circles, (uint32_t)leaf, add_leaf_pairs, search)))
            return false;
    return true;
}

static bool search_across_trees(Search *search, size_t first, size_t end) {
    const World *world = search->world;
    __auto_type kernel = KERNEL_FOR(world->backend, tree_search);
    for (size_t i = first; i < end && search->static_tree.count > 0; i++) {
        Slot slot = search->slot = world->sprites.moved_proxies.slots[i];
        uint32_t flags = world_flags(world, slot);
        if (!(flags & HAS_PROXY))
            continue;
        Tree *tree = flags & IS_STATIC ? &search->moving_tree : &search->static_tree;
        TreeEntry probe = proxy_entry(world, slot);
        if (gives_up(search, tree) || !kernel(tree, &probe, true, add_pair_across_trees, search))
            return false;
    }
    return true;
}

typedef struct Searches {
    Search *of_block;
    uint32_t block_count;
} Searches;

static void search_block(void *context, uint32_t block) {
    const Searches *searches = context;
    uint32_t blocks = searches->block_count;
    Search search = searches->of_block[block];
    size_t leaves = tree_leaf_count(&search.moving_tree);
    size_t moved = search.world->sprites.moved_proxies.count;
    search.finished = search_leaves(&search, jobs_block_start(leaves, block, blocks),
                                    jobs_block_start(leaves, block + 1, blocks)) &&
                      search_across_trees(&search, jobs_block_start(moved, block, blocks),
                                          jobs_block_start(moved, block + 1, blocks));
    searches->of_block[block] = search;
}

static void mark_moved(const World *world, uint8_t *marks) {
    const Sprites *sprites = &world->sprites;
    memset(marks, 0, tree_leaf_count(&world->broad_phase.moving_tree));
    for (uint32_t i = 0; i < sprites->moved_proxies.count; i++) {
        Slot slot = sprites->moved_proxies.slots[i];
        if ((world_flags(world, slot) & (HAS_PROXY | HAS_STATIC_PROXY)) == HAS_PROXY)
            marks[sprites->proxy[slot] / GROUP] |= 1U << sprites->proxy[slot] % GROUP;
    }
}

// Runs copies of the first search in all blocks, and gathers what they find in that one.
static void run_searches(World *world, Searches searches, uint8_t *marks) {
    BroadPhase *broad_phase = &world->broad_phase;
    Search *first = searches.of_block;
    broad_phase_prepare_search(world);
    mark_moved(world, marks);
    first->marks = marks;
    // A recount must follow from the state alone.
    first->circles = first->most_overlaps == SIZE_MAX ? swept_circles_create(world) : NULL;
    first->moving_tree = broad_phase->moving_tree;
    first->static_tree = broad_phase->static_tree;
    first->moving_tree.wasted_visits = first->static_tree.wasted_visits = 0;
    for (uint32_t i = 1; i < searches.block_count; i++)
        first[i] = *first;
    first->found = broad_phase->found;
    first->found.count = 0;
    if (searches.block_count > 1)
        world->team->run(world->team, searches.block_count, search_block, &searches);
    else
        search_block(&searches, 0);
    for (Search *search = first; search < first + searches.block_count; search++) {
        broad_phase->moving_tree.wasted_visits += search->moving_tree.wasted_visits;
        broad_phase->static_tree.wasted_visits += search->static_tree.wasted_visits;
        if (search == first)
            continue;
        first->finished = first->finished && search->finished &&
                          array_append(world->heap, &first->found, &search->found);
        array_free(&search->found);
    }
    broad_phase->found = first->found;
}

// A try gives up on a tree that needs rebuilding, and on several threads also on any limit. One
// thread then starts again, and may find that the other tree needs rebuilding too.
PairSearchResult pair_search_run(World *world, size_t most, size_t most_overlaps,
                                 size_t *overlaps) {
    size_t work_ns = (size_t)SEARCH_NS * world->sprites.moved_proxies.count;
    Searches searches = {
        .block_count = most_overlaps == SIZE_MAX ? jobs_block_count(world->team, work_ns) : 1};
    uint8_t *marks;
    if (!arena_array(world->heap, &world->arena, marks,
                     tree_leaf_count(&world->broad_phase.moving_tree)) ||
        !arena_array(world->heap, &world->arena, searches.of_block, searches.block_count))
        return PAIRS_OUT_OF_MEMORY;
    Search *search = searches.of_block;
    for (int tries = 1;; tries++, searches.block_count = 1) {
        *search = (Search){.world = world,
                           .may_give_up = tries < MOST_TRIES,
                           .most = most / searches.block_count,
                           .most_overlaps = most_overlaps};
        run_searches(world, searches, marks);
        if (search->finished || (searches.block_count == 1 && search->result != PAIRS_FOUND))
            break;
    }
    *overlaps = search->overlaps;
    return search->result;
}
