// The first collision pass of a tick, which catches up with what calls have done since the last.
#include "world/contacts/contact_refresh.h"

#include "world/broad_phase/pairs.h"
#include "world/contacts/contacts.h"
#include "world/contacts/manifold_pool.h"
#include "world/contacts/manifold_update.h"
#include "world/contacts/pair_frame.h"
#include "world/state.h"
#include "world/store/read.h"

enum {
    DISPLACED = MARK_NEW | MARK_TELEPORTED | MARK_RESHAPED,
};

typedef struct Refresh {
    World *world;
    ContactArray *made;
    ContactBlock *block;
    const Contact *old, *old_end;
    Error *error;
} Refresh;

static bool any_displaced(const World *world) {
    const SlotList *edited = &world->sprites.edited;
    for (uint32_t i = 0; i < edited->count; i++)
        if (world_flags(world, edited->slots[i]) & DISPLACED)
            return true;
    return false;
}

bool contacts_need_refresh(const World *world) {
    return world->sprites.any_removed || any_displaced(world);
}

static bool keep(Refresh *refresh, const Contact *contact) {
    if (!(contact->flags & CONTACT_STATE) && contact->manifolds == NO_MANIFOLD)
        return true;
    return array_push(refresh->world->heap, refresh->made, *contact) ||
           error_out_of_memory(refresh->error);
}

// Takes the next old contact, dropping its manifolds if they are stale, and ending it if one of its
// sprites was removed.
static bool take_old(Refresh *refresh, bool keep_manifolds, Contact *contact) {
    World *world = refresh->world;
    *contact = *refresh->old++;
    if (keep_manifolds && contact_is_current(world, contact))
        return true;
    if (!manifold_pool_retire(world, refresh->block, contact->manifolds))
        return error_out_of_memory(refresh->error);
    contact->manifolds = NO_MANIFOLD;
    contact->flags &= CONTACT_STATE;
    if (!contact_is_orphan(world, contact))
        return true;
    bool was_touching = contact->flags & CONTACT_TOUCHING;
    contact->flags = 0;
    return !was_touching ||
           contact_block_add_change(world->heap, refresh->block, contact->key, PHASE_END, NO_INDEX,
                                    NO_INDEX) ||
           error_out_of_memory(refresh->error);
}

// Carries over the old contacts before `key`. A displaced one among them is no longer a broad-phase
// pair, so it loses its manifolds.
static bool advance_to(Refresh *refresh, uint64_t key) {
    while (refresh->old < refresh->old_end && refresh->old->key < key) {
        uint32_t flags = world_flags(refresh->world, refresh->old->a) |
                         world_flags(refresh->world, refresh->old->b);
        Contact contact;
        if (!take_old(refresh, !(flags & DISPLACED), &contact) || !keep(refresh, &contact))
            return false;
    }
    return true;
}

// Whether the pair's parts were only cut up afresh, as by an edit of tiles further along a floor.
// Any real change of shape wakes its sprite.
static bool is_only_repartitioned(uint32_t flags_a, uint32_t flags_b) {
    const uint32_t changed = MARK_RESHAPED | MARK_WAKE;
    return ((flags_a | flags_b) & DISPLACED) == MARK_RESHAPED && (flags_a & changed) != changed &&
           (flags_b & changed) != changed;
}

static uint32_t chain_length(const Manifold *pool, uint32_t at) {
    uint32_t length = 0;
    for (; at != NO_MANIFOLD; at = pool[at].next)
        length++;
    return length;
}

// A flat floor that is cut or joined under a body: its load is shared evenly among the new points.
static void spread_load(Manifold *pool, uint32_t old, uint32_t first) {
    const float parallel_cosine = 0.99F;
    float load = 0;
    float points = 0;
    for (; old != NO_MANIFOLD; old = pool[old].next)
        load += pool[old].normal_impulses[0] + pool[old].normal_impulses[1];
    for (uint32_t at = first; at != NO_MANIFOLD; at = pool[at].next) {
        if (pool[at].normal_x * pool[first].normal_x + pool[at].normal_y * pool[first].normal_y <
            parallel_cosine)
            return;
        points += pool[at].found_separations[1] < INFINITY ? 2 : 1;
    }
    for (uint32_t at = first; at != NO_MANIFOLD; at = pool[at].next)
        for (int i = 0; i < 2; i++)
            pool[at].normal_impulses[i] =
                pool[at].found_separations[i] < INFINITY ? load / points : 0;
}

// The old manifolds' geometry is not state, so they can be matched with the new ones only by order.
static void keep_impulses(Manifold *pool, uint32_t old, uint32_t at) {
    if (chain_length(pool, old) != chain_length(pool, at)) {
        spread_load(pool, old, at);
        return;
    }
    for (; at != NO_MANIFOLD; at = pool[at].next, old = pool[old].next) {
        pool[at].normal_impulses[0] = pool[old].normal_impulses[0];
        pool[at].normal_impulses[pool[at].found_separations[1] < INFINITY] +=
            pool[old].normal_impulses[1];
        pool[at].tangent_impulse = pool[old].tangent_impulse;
        pool[at].rolling_impulse = pool[old].rolling_impulse;
    }
}

static bool refresh_pair(Refresh *refresh, Pair pair) {
    World *world = refresh->world;
    uint64_t key = pair_key(world_id(world, pair.a), world_id(world, pair.b));
    Contact contact = {.key = key};
    if (!advance_to(refresh, key))
        return false;
    bool existed = refresh->old < refresh->old_end && refresh->old->key == key;
    uint32_t old_manifolds = existed ? refresh->old->manifolds : NO_MANIFOLD;
    if (existed && !take_old(refresh, true, &contact))
        return false;
    contact.a = pair.a;
    contact.b = pair.b;
    contact.flags =
        (contact.flags & CONTACT_STATE) | pair_roles(world, pair.a, pair.b) | CONTACT_UNEXAMINED;
    PairFrame frame = pair_frame_of(world, &contact);
    double gap;
    if (!contact_update_manifolds(world, refresh->block, &contact, &frame, &gap, refresh->error))
        return false;
    if (is_only_repartitioned(world_flags(world, pair.a), world_flags(world, pair.b)))
        keep_impulses(world->contacts.manifolds.items, old_manifolds, contact.manifolds);
    return keep(refresh, &contact);
}

static bool refresh_displaced(Refresh *refresh) {
    World *world = refresh->world;
    if (!pairs_update(world, refresh->error))
        return false;
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
        Pair pair = world->broad_phase.pairs.items[i];
        uint32_t flags = world_flags(world, pair.a) | world_flags(world, pair.b);
        if ((flags & DISPLACED) && pair_is_solid(flags) && !pair_is_exempt(world, pair.a, pair.b) &&
            !refresh_pair(refresh, pair))
            return false;
    }
    return true;
}

bool contacts_refresh(World *world, Error *error) {
    Contacts *contacts = &world->contacts;
    const Contact *old = contacts->list.items;
    Refresh refresh = {world, contacts_begin_pass(world, 1), contacts->blocks.items,
                       old,   old + contacts->list.count,    error};
    if (!refresh.made)
        return error_out_of_memory(error);
    if (world->sprites.dynamic_count > 0 && any_displaced(world) && !refresh_displaced(&refresh))
        return false;
    return advance_to(&refresh, UINT64_MAX) &&
           (contacts_end_pass(world, 1) || error_out_of_memory(error));
}
