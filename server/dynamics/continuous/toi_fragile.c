#include "dynamics/continuous/toi_fragile.h"

#include "world/contacts/pair_sweep.h"

#include <stdlib.h>

typedef struct Search {
    const World *world;
    Slot slot;
    double before;
    bool found;
} Search;

static int compare_key(const void *key, const void *contact) {
    uint64_t wanted = *(const uint64_t *)key;
    uint64_t own = ((const Contact *)contact)->key;
    return (wanted > own) - (wanted < own);
}

// Such a pair begins no contact, and so breaks nothing.
static bool had_met(const World *world, Slot a, Slot b) {
    const ContactArray *list = &world->contacts.list;
    uint64_t key = pair_key(world_id(world, a), world_id(world, b));
    const Contact *contact =
        list->count > 0 ? bsearch(&key, list->items, list->count, sizeof *contact, compare_key)
                        : NULL;
    return contact && (contact->flags & (CONTACT_TOUCHING | CONTACT_PASSING));
}

static bool look_for_touch(void *context, Slot other) {
    Search *search = context;
    const World *world = search->world;
    uint32_t flags = world_flags(world, search->slot) | world_flags(world, other);
    Hit hit;
    search->found =
        (flags & (IS_SWEPT | IS_DYNAMIC | IS_SENSOR)) == IS_SWEPT &&
        world_pair_meets(world, search->slot, other) && !had_met(world, search->slot, other) &&
        sprites_first_touch(world, search->slot, other, &hit) && hit.fraction < search->before;
    return !search->found;
}

// Two sprites that are not dynamic have no impact, so their touch has to be looked for.
static bool has_broken(World *world, const ToiFragile *fragile, Slot slot, double now) {
    if (!world_profile(world, slot)->fragile)
        return false;
    Search search = {world, slot, now, fragile->broken_at[slot] < now};
    if (!search.found && !(world_flags(world, slot) & IS_DYNAMIC))
        broad_phase_query_box(world, moves_swept_box(world, slot), world_profile(world, slot)->mask,
                              look_for_touch, &search);
    return search.found;
}

bool toi_fragile_take(World *world, ToiFragile *fragile, const TimeOfImpact *toi, bool *is_void) {
    *is_void = false;
    if (!world_profile(world, toi->a)->fragile && !world_profile(world, toi->b)->fragile)
        return true;
    if (!fragile->broken_at) {
        if (!arena_array(world->heap, &world->arena, fragile->broken_at, world->sprites.capacity))
            return false;
        for (Slot slot = 0; slot < world->sprites.capacity; slot++)
            fragile->broken_at[slot] = INFINITY;
    }
    double now = toi->hit.fraction;
    *is_void = has_broken(world, fragile, toi->a, now) || has_broken(world, fragile, toi->b, now);
    if (!*is_void && !had_met(world, toi->a, toi->b))
        fragile->broken_at[toi->a] = fragile->broken_at[toi->b] = now;
    return true;
}
