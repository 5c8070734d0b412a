// Keeps the list of pairs whose filed boxes meet.
//
// How many there are depends on the room that boxes were given, which is a cache, so that number
// may not decide a fault. It only tells when to count: a crowd is filed again with no room to
// spare, and what is then counted follows from the state alone.
#include "base/limits.h"
#include "geometry/overlap/overlap.h"
#include "world/internal.h"

#include <string.h>

enum {
    LARGE_WORLD_SPRITES = 1 << 14,
    SEARCHES_AHEAD = 4,
    MOST_WAITING = 64,
    NEAR_MISSES_PER_SPRITE = 4,
};

typedef struct Gathering {
    World *world;
    Slot slot;
    bool counting;
    size_t overlaps, most;
    Error *error;
    bool over_most;
    Slot waiting[MOST_WAITING][2];
    size_t waiting_count;
} Gathering;

// More pairs than this are a crowd, and more overlaps a fault. It is a little above the limit,
// which the collision pass enforces, so that a large world is not taken for a crowd by its near
// misses.
static size_t crowd_pairs(const World *world) {
    return LIMIT_TOUCHING_PAIRS + NEAR_MISSES_PER_SPRITE * world_sprite_count(world);
}

static bool count_overlap(Gathering *gathering, Slot a, Slot b) {
    const World *world = gathering->world;
    const Pose *pose = world->sprites.pose;
    gathering->overlaps +=
        !pair_is_exempt(world, a, b) &&
        shapes_overlap(world_shape(world, a), pose[a], world_shape(world, b), pose[b]);
    return gathering->overlaps <= crowd_pairs(world) || contacts_over_limit(gathering->error);
}

static bool gather_pair(Gathering *gathering, Slot slot, Slot other) {
    World *world = gathering->world;
    const Presence *mine = &world->sprites.presence[slot];
    const Presence *theirs = &world->sprites.presence[other];
    // Of two sprites that both look, the one with the lower id takes the pair.
    if (theirs->id <= mine->id && (theirs->flags & IS_REFILED))
        return true;
    Slot a = mine->id < theirs->id ? slot : other;
    Slot b = a ^ slot ^ other;
    KeyedArray *found = &world->index.found;
    if (found->count == gathering->most) {
        gathering->over_most = true;
        return error_set(gathering->error, ERROR_LIMIT,
                         "more than %zu pairs of sprites have bounding boxes that meet",
                         gathering->most);
    }
    if (!array_push(world->heap, found, (Keyed){pair_key(mine->id, theirs->id), a, b}))
        return error_out_of_memory(gathering->error);
    return !gathering->counting || count_overlap(gathering, a, b);
}

static bool gather_waiting(Gathering *gathering) {
    for (size_t i = 0; i < gathering->waiting_count; i++)
        if (!gather_pair(gathering, gathering->waiting[i][0], gathering->waiting[i][1]))
            return false;
    gathering->waiting_count = 0;
    return true;
}

// Finds wait a little, so that their memory arrives meanwhile.
static bool note_find(void *context, uint32_t other) {
    Gathering *gathering = context;
    __builtin_prefetch(&gathering->world->sprites.presence[other]);
    gathering->waiting[gathering->waiting_count][0] = gathering->slot;
    gathering->waiting[gathering->waiting_count++][1] = other;
    return gathering->waiting_count < MOST_WAITING || gather_waiting(gathering);
}

// Neighbours in the tree search the same nodes, which matters once it outgrows the cache.
static bool order_by_place(World *world) {
    SlotList *refiled = &world->sprites.refiled;
    KeyedArray *order = &world->index.found;
    if (world->sprites.capacity < LARGE_WORLD_SPRITES)
        return true;
    if (!array_reserve(world->heap, order, refiled->count))
        return false;
    for (uint32_t i = 0; i < refiled->count; i++)
        order->items[order->count++] =
            (Keyed){world->sprites.filed_place[refiled->slots[i]] / GROUP, refiled->slots[i], 0};
    if (!world_sort(world, order))
        return false;
    for (uint32_t i = 0; i < refiled->count; i++)
        refiled->slots[i] = order->items[i].value;
    order->count = 0;
    return true;
}

static void prefetch_searcher(const World *world, Slot slot) {
    __builtin_prefetch(&world->sprites.presence[slot]);
    __builtin_prefetch(&world->sprites.filed_bounds[slot]);
    __builtin_prefetch(&world->sprites.holding[slot]);
}

static bool gather(Gathering *gathering) {
    World *world = gathering->world;
    const SlotList *refiled = &world->sprites.refiled;
    world->index.found.count = 0;
    if (!order_by_place(world))
        return error_out_of_memory(gathering->error);
    for (uint32_t i = 0; i < refiled->count; i++) {
        gathering->slot = refiled->slots[i];
        if (i + SEARCHES_AHEAD < refiled->count)
            prefetch_searcher(world, refiled->slots[i + SEARCHES_AHEAD]);
        if (world_id(world, gathering->slot) != 0 &&
            !index_visit_partners(world, gathering->slot, note_find, gathering))
            return false;
    }
    return gather_waiting(gathering);
}

void pair_note_gap(const World *world, Pair *pair, double gap) {
    const float *travel = world->sprites.travel;
    if (gap > 0)
        pair->apart_until =
            (float)((travel[pair->a] + travel[pair->b] + 0.99 * gap) * (1 - 0x1p-20));
}

// Drops the pairs of refiled sprites and merges in what they have found, in one pass and in place.
static bool merge_found(World *world) {
    PairArray *pairs = &world->index.pairs;
    KeyedArray *found = &world->index.found;
    size_t added = found->count;
    if (!world_sort(world, found) || !array_push(world->heap, found, (Keyed){.key = UINT64_MAX}) ||
        !array_reserve(world->heap, pairs, pairs->count + added + PAIRS_AHEAD))
        return false;
    const Presence *presence = world->sprites.presence;
    const Keyed *fresh = found->items;
    const Pair *old = memmove(pairs->items + added, pairs->items, pairs->count * sizeof(Pair));
    memset(pairs->items + added + pairs->count, 0, PAIRS_AHEAD * sizeof(Pair));
    Pair *out = pairs->items;
    for (const Pair *end = old + pairs->count; old < end; old++) {
        __builtin_prefetch(&presence[old[PAIRS_AHEAD].b]);
        const Presence *a = &presence[old->a];
        const Presence *b = &presence[old->b];
        // A dropped pair may name slots that have new sprites in them, so its key means nothing.
        uint64_t is_kept = !((a->flags | b->flags) & IS_REFILED);
        uint64_t key = ((uint64_t)a->id << 32 | b->id) & -is_kept;
        for (; fresh->key < key; fresh++)
            *out++ = (Pair){fresh->value, fresh->extra, 0};
        *out = *old;
        out += is_kept;
    }
    for (; fresh->key != UINT64_MAX; fresh++)
        *out++ = (Pair){fresh->value, fresh->extra, 0};
    pairs->count = (size_t)(out - pairs->items);
    return true;
}

static bool gather_crowd(World *world, Error *error) {
    index_file_tightly(world);
    world->index.pairs.count = 0;
    return gather(
        &(Gathering){.world = world, .counting = true, .most = LIMIT_NEAR_PAIRS, .error = error});
}

bool pairs_update(World *world, Error *error) {
    Index *index = &world->index;
    SlotList *refiled = &world->sprites.refiled;
    index_file_edits(world);
    bool crowded = index->pairs.count > crowd_pairs(world);
    if (!crowded) {
        if (refiled->count == 0)
            return true;

        Gathering gathering = {
            .world = world, .most = crowd_pairs(world) - index->pairs.count, .error = error};
        if (!gather(&gathering) && !gathering.over_most)
            return false;
        crowded = gathering.over_most;
    }
    if (crowded && !gather_crowd(world, error)) {
        array_free(&index->found);
        return false;
    }
    if (!merge_found(world))
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < refiled->count; i++)
        world->sprites.presence[refiled->slots[i]].flags &= ~(uint32_t)IS_REFILED;
    refiled->count = 0;
    return true;
}
