#include "world/broad_phase/pair_merge.h"

#include "world/state.h"

enum {
    PAIR_NS = 3, // in each pass
};

static inline bool is_kept(const SpriteHeader *header, const Pair *pair) {
    return !((header[pair->a].flags | header[pair->b].flags) & PROXY_MOVED);
}

static inline uint64_t key_of(const SpriteHeader *header, const Pair *pair) {
    return (uint64_t)header[pair->a].id << 32 | header[pair->b].id;
}

// Old and found pairs that lie in one range of ids. The found pair at `found_end` is beyond it.
typedef struct Stretch {
    Pair *old, *old_end;
    const Keyed *found, *found_end;
    Pair *out;
} Stretch;

// Returns the end of what it has written.
static Pair *merge(const SpriteHeader *header, Stretch stretch) {
    const Keyed *found = stretch.found;
    Pair *out = stretch.out;
    for (const Pair *old = stretch.old; old < stretch.old_end; old++) {
        __builtin_prefetch(&header[old[PAIRS_AHEAD].b]);
        // A dropped pair may name slots that have new sprites in them, so its key means nothing.
        uint64_t kept = is_kept(header, old);
        for (uint64_t key = key_of(header, old) & -kept; found->key < key; found++)
            *out++ = (Pair){found->value, found->extra, 0};
        *out = *old;
        out += kept;
    }
    for (; found < stretch.found_end; found++)
        *out++ = (Pair){found->value, found->extra, 0};
    return out;
}

// The old pairs first move up, out of the way of the output.
static Pair *merge_in_place(World *world, size_t added) {
    PairArray *pairs = &world->broad_phase.pairs;
    const Keyed *found = world->broad_phase.found.items;
    Pair *old = memmove(pairs->items + added, pairs->items, pairs->count * sizeof(Pair));
    memset(old + pairs->count, 0, PAIRS_AHEAD * sizeof(Pair));
    return merge(world->sprites.header,
                 (Stretch){old, old + pairs->count, found, found + added, pairs->items});
}

typedef struct SharedMerge {
    const World *world;
    Pair *kept; // each block's, from where its old ones start
    uint32_t block_count;
    Stretch stretches[JOBS_MOST_BLOCKS];
} SharedMerge;

static void keep_block(void *context, uint32_t block) {
    SharedMerge *shared = context;
    const SpriteHeader *header = shared->world->sprites.header;
    const PairArray *pairs = &shared->world->broad_phase.pairs;
    size_t first = jobs_block_start(pairs->count, block, shared->block_count);
    size_t end = jobs_block_start(pairs->count, block + 1, shared->block_count);
    Pair *out = shared->kept + first;
    for (size_t i = first; i < end; i++) {
        *out = pairs->items[i];
        out += is_kept(header, &pairs->items[i]);
    }
    shared->stretches[block] = (Stretch){.old = shared->kept + first, .old_end = out};
}

static void merge_block(void *context, uint32_t block) {
    const SharedMerge *shared = context;
    merge(shared->world->sprites.header, shared->stretches[block]);
}

// The first pass counts what each block keeps, which tells the second where to write.
static Pair *merge_on_threads(World *world, SharedMerge *shared, size_t added) {
    const KeyedArray *found = &world->broad_phase.found;
    world->team->run(world->team, shared->block_count, keep_block, shared);
    size_t end = added;
    for (uint32_t block = shared->block_count; block-- > 0;) {
        Stretch *stretch = &shared->stretches[block];
        stretch->found_end = found->items + end;
        if (block == 0)
            end = 0;
        else if (stretch->old < stretch->old_end)
            end = array_count_keys_below(found, key_of(world->sprites.header, stretch->old));
        stretch->found = found->items + end;
    }
    Pair *out = world->broad_phase.pairs.items;
    for (uint32_t block = 0; block < shared->block_count; block++) {
        Stretch *stretch = &shared->stretches[block];
        stretch->out = out;
        out += (stretch->old_end - stretch->old) + (stretch->found_end - stretch->found);
    }
    world->team->run(world->team, shared->block_count, merge_block, shared);
    return out;
}

bool pairs_merge_found(World *world) {
    PairArray *pairs = &world->broad_phase.pairs;
    KeyedArray *found = &world->broad_phase.found;
    size_t added = found->count;
    if (!world_sort(world, found) || !array_push(world->heap, found, (Keyed){.key = UINT64_MAX}) ||
        !array_reserve(world->heap, pairs, pairs->count + added + PAIRS_AHEAD))
        return false;
    uint32_t blocks = jobs_block_count(world->team, PAIR_NS * pairs->count);
    Pair *kept = NULL;
    if (blocks > 1 && !arena_array(world->heap, &world->arena, kept, pairs->count + PAIRS_AHEAD))
        return false;
    Pair *end = kept ? merge_on_threads(world, &(SharedMerge){world, kept, blocks, {{0}}}, added)
                     : merge_in_place(world, added);
    pairs->count = (size_t)(end - pairs->items);
    return true;
}
