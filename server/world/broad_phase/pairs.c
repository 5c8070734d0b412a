// Keeps the list of pairs whose fat AABBs overlap.
//
// The number of pairs depends on how the AABBs were padded, which is a cache, so it may not decide
// whether a tick fails. It only triggers a recount: every proxy is reinserted unpadded, and the
// count that results follows from the state alone.
#include "world/broad_phase/pairs.h"

#include "base/limits.h"
#include "geometry/overlap/overlap.h"
#include "world/broad_phase/broad_phase.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/broad_phase/pair_merge.h"
#include "world/state.h"
#include "world/store/read.h"

enum {
    LARGE_WORLD_SPRITES = 1 << 14,
    SEARCHES_AHEAD = 4,
    MOST_WAITING = 64, // one for each bit of a word
    SEARCH_NS = 400,
    NEAR_MISSES_PER_SPRITE = 4,
};

typedef struct PairSearch {
    World *world;
    KeyedArray *found;
    BroadPhase *trees; // a thread's own copy, or NULL
    Slot slot;
    bool counting;
    size_t overlaps, most;
    Error *error;
    bool over_most;
    Slot waiting[MOST_WAITING][2];
    size_t waiting_count;
} PairSearch;

// More pairs than this trigger a recount, and more true overlaps fail the tick. It is a little
// above the limit that the collision pass enforces, so that the near misses of a large world do not
// trigger a recount in every tick.
static size_t recount_threshold(const World *world) {
    return LIMIT_TOUCHING_PAIRS + NEAR_MISSES_PER_SPRITE * world_sprite_count(world);
}

bool pairs_over_limit(Error *error) {
    return error_set(error, ERROR_LIMIT, "more than %d pairs of sprites would touch",
                     LIMIT_TOUCHING_PAIRS);
}

static bool count_overlap(PairSearch *search, Slot a, Slot b) {
    const World *world = search->world;
    const Pose *pose = world->sprites.pose;
    search->overlaps +=
        !pair_is_exempt(world, a, b) &&
        shapes_overlap(world_shape(world, a), pose[a], world_shape(world, b), pose[b]);
    return search->overlaps <= recount_threshold(world) || pairs_over_limit(search->error);
}

static bool add_pair(PairSearch *search, Slot slot, Slot other) {
    World *world = search->world;
    const SpriteHeader *mine = &world->sprites.header[slot];
    const SpriteHeader *theirs = &world->sprites.header[other];
    Slot a = mine->id < theirs->id ? slot : other;
    Slot b = a ^ slot ^ other;
    KeyedArray *found = search->found;
    if (found->count == search->most) {
        search->over_most = true;
        return error_set(search->error, ERROR_LIMIT,
                         "more than %zu pairs of sprites have bounding boxes that meet",
                         search->most);
    }
    if (!array_push(world->heap, found, (Keyed){pair_key(mine->id, theirs->id), a, b}))
        return error_out_of_memory(search->error);
    return !search->counting || count_overlap(search, a, b);
}

static bool add_waiting_pairs(PairSearch *search) {
    // If both proxies moved, both find the pair, and the one with the lower id adds it. Which that
    // is cannot be predicted, so it is not a branch.
    const SpriteHeader *header = search->world->sprites.header;
    uint64_t own = 0;
    for (size_t i = 0; i < search->waiting_count; i++) {
        const SpriteHeader *theirs = &header[search->waiting[i][1]];
        own |= (uint64_t)((theirs->id > header[search->waiting[i][0]].id) |
                          !(theirs->flags & PROXY_MOVED))
               << i;
    }
    for (; own != 0; own &= own - 1) {
        const Slot *slots = search->waiting[__builtin_ctzll(own)];
        if (!add_pair(search, slots[0], slots[1]))
            return false;
    }
    search->waiting_count = 0;
    return true;
}

// Candidates are queued, which gives the prefetch of their headers time to complete.
static bool queue_candidate(void *context, uint32_t other) {
    PairSearch *search = context;
    __builtin_prefetch(&search->world->sprites.header[other]);
    search->waiting[search->waiting_count][0] = search->slot;
    search->waiting[search->waiting_count++][1] = other;
    return search->waiting_count < MOST_WAITING || add_waiting_pairs(search);
}

// Sorts the moved proxies by their place in the tree. Neighbours search the same nodes, which
// matters once it outgrows the cache.
static bool order_by_place(World *world) {
    SlotList *moved_proxies = &world->sprites.moved_proxies;
    KeyedArray *order = &world->broad_phase.found;
    if (world->sprites.capacity < LARGE_WORLD_SPRITES)
        return true;
    if (!array_reserve(world->heap, order, moved_proxies->count))
        return false;
    for (uint32_t i = 0; i < moved_proxies->count; i++)
        order->items[order->count++] = (Keyed){
            world->sprites.proxy[moved_proxies->slots[i]] / GROUP, moved_proxies->slots[i], 0};
    if (!world_sort(world, order))
        return false;
    for (uint32_t i = 0; i < moved_proxies->count; i++)
        moved_proxies->slots[i] = order->items[i].value;
    order->count = 0;
    return true;
}

static void prefetch_searcher(const World *world, Slot slot) {
    __builtin_prefetch(&world->sprites.header[slot]);
    __builtin_prefetch(&world->sprites.fat_bounds[slot]);
    __builtin_prefetch(&world->sprites.traits_ref[slot]);
}

static bool search_partners(PairSearch *search) {
    BroadPhase *trees = search->trees;
    if (!trees)
        return broad_phase_visit_partners(search->world, search->slot, queue_candidate, search);
    return !tree_is_due_for_rebuild(&trees->moving_tree) &&
           !tree_is_due_for_rebuild(&trees->static_tree) &&
           broad_phase_visit_partners_in(search->world, trees, search->slot, queue_candidate,
                                         search);
}

static bool search_range(PairSearch *search, size_t first, size_t end) {
    const World *world = search->world;
    const Slot *slots = world->sprites.moved_proxies.slots;
    for (size_t i = first; i < end; i++) {
        search->slot = slots[i];
        if (i + SEARCHES_AHEAD < end)
            prefetch_searcher(world, slots[i + SEARCHES_AHEAD]);
        if (world_id(world, search->slot) != 0 && !search_partners(search))
            return false;
    }
    return add_waiting_pairs(search);
}

typedef struct SharedSearch {
    World *world;
    size_t most;
    uint32_t block_count;
    atomic_bool gave_up;
    atomic_size_t moving_waste, static_waste;
    KeyedArray found[JOBS_MOST_BLOCKS];
} SharedSearch;

static void search_block(void *context, uint32_t block) {
    SharedSearch *shared = context;
    World *world = shared->world;
    BroadPhase trees = world->broad_phase;
    trees.moving_tree.wasted_visits = trees.static_tree.wasted_visits = 0;
    KeyedArray found = {0};
    Error unused;
    PairSearch search = {.world = world,
                         .found = &found,
                         .trees = &trees,
                         .most = shared->most / shared->block_count,
                         .error = &unused};
    size_t count = world->sprites.moved_proxies.count;
    if (!search_range(&search, jobs_block_start(count, block, shared->block_count),
                      jobs_block_start(count, block + 1, shared->block_count)))
        shared->gave_up = true;
    shared->found[block] = found;
    shared->moving_waste += trees.moving_tree.wasted_visits;
    shared->static_waste += trees.static_tree.wasted_visits;
}

// Threads give up on a tree that needs rebuilding, and on any limit. One then starts again.
static bool search_on_threads(World *world, size_t most, uint32_t block_count) {
    BroadPhase *broad_phase = &world->broad_phase;
    SharedSearch shared = {.world = world, .most = most, .block_count = block_count};
    broad_phase_prepare_search(world);
    world->team->run(world->team, block_count, search_block, &shared);
    broad_phase->moving_tree.wasted_visits += shared.moving_waste;
    broad_phase->static_tree.wasted_visits += shared.static_waste;
    bool finished = !shared.gave_up;
    for (uint32_t i = 0; i < block_count; i++) {
        finished = finished && array_append(world->heap, &broad_phase->found, &shared.found[i]);
        array_free(&shared.found[i]);
    }
    return finished;
}

static bool find_new_pairs(PairSearch *search) {
    World *world = search->world;
    size_t count = world->sprites.moved_proxies.count;
    search->found = &world->broad_phase.found;
    search->found->count = 0;
    if (!order_by_place(world))
        return error_out_of_memory(search->error);
    uint32_t blocks = search->counting ? 1 : jobs_block_count(world->team, SEARCH_NS * count);
    if (blocks > 1 && search_on_threads(world, search->most, blocks))
        return true;
    search->found->count = 0;
    return search_range(search, 0, count);
}

static bool find_pairs_tightly(World *world, Error *error) {
    broad_phase_reinsert_tight(world);
    world->broad_phase.pairs.count = 0;
    return find_new_pairs(
        &(PairSearch){.world = world, .counting = true, .most = LIMIT_NEAR_PAIRS, .error = error});
}

bool pairs_update(World *world, Error *error) {
    BroadPhase *broad_phase = &world->broad_phase;
    SlotList *moved_proxies = &world->sprites.moved_proxies;
    broad_phase_update_edited(world);
    bool must_recount = broad_phase->pairs.count > recount_threshold(world);
    if (!must_recount) {
        if (moved_proxies->count == 0)
            return true;

        PairSearch search = {.world = world,
                             .most = recount_threshold(world) - broad_phase->pairs.count,
                             .error = error};
        if (!find_new_pairs(&search) && !search.over_most)
            return false;
        must_recount = search.over_most;
    }
    if (must_recount && !find_pairs_tightly(world, error)) {
        array_free(&broad_phase->found);
        return false;
    }
    if (!pairs_merge_found(world))
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < moved_proxies->count; i++)
        world->sprites.header[moved_proxies->slots[i]].flags &= ~(uint32_t)PROXY_MOVED;
    moved_proxies->count = 0;
    return true;
}
