// Keeps the list of pairs whose fat AABBs overlap.
//
// The number of pairs depends on how the AABBs were padded, which is a cache, so it may not decide
// whether a tick fails. It only triggers a recount: every proxy is reinserted unpadded, and the
// count that results follows from the state alone.
#include "world/broad_phase/pairs.h"

#include "base/limits.h"
#include "world/broad_phase/broad_phase.h"
#include "world/broad_phase/pair_merge.h"
#include "world/broad_phase/pair_search.h"
#include "world/state.h"
#include "world/store/read.h"

enum {
    NEAR_MISSES_PER_SPRITE = 4,
};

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

static bool find_pairs_tightly(World *world, Error *error) {
    broad_phase_reinsert_tight(world);
    world->broad_phase.pairs.count = 0;
    size_t overlaps;
    PairSearchResult result =
        pair_search_run(world, LIMIT_NEAR_PAIRS, recount_threshold(world), &overlaps);
    if (result != PAIRS_TOO_MANY)
        return result == PAIRS_FOUND || error_out_of_memory(error);
    if (overlaps > recount_threshold(world))
        return pairs_over_limit(error);
    return error_set(error, ERROR_LIMIT,
                     "more than %d pairs of sprites have bounding boxes that meet",
                     LIMIT_NEAR_PAIRS);
}

bool pairs_update(World *world, Error *error) {
    BroadPhase *broad_phase = &world->broad_phase;
    SlotList *moved_proxies = &world->sprites.moved_proxies;
    broad_phase_update_edited(world);
    PairSearchResult result = PAIRS_TOO_MANY;
    if (broad_phase->pairs.count <= recount_threshold(world)) {
        if (moved_proxies->count == 0)
            return true;
        result = pair_search_run(world, recount_threshold(world) - broad_phase->pairs.count,
                                 SIZE_MAX, &(size_t){0});
    }
    if (result == PAIRS_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    if (result == PAIRS_TOO_MANY && !find_pairs_tightly(world, error)) {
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
