// The narrow phase at a tick's final poses. It merges three lists that are all in id order: the old
// contacts, the pairs that pass the filter, and the touches recorded during the tick. The merge
// needs no hash table, and its output is in id order too, which makes it deterministic. Threads
// take a range of ids each, and their outputs are joined in order.
#include "world/contacts/collide.h"

#include "base/limits.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/overlap.h"
#include "world/broad_phase/pairs.h"
#include "world/contacts/contact_events.h"
#include "world/contacts/contacts.h"
#include "world/contacts/ledges.h"
#include "world/contacts/manifold_pool.h"
#include "world/contacts/manifold_update.h"
#include "world/contacts/pair_filter.h"
#include "world/contacts/pair_frame.h"
#include "world/contacts/simd_shapes.h"
#include "world/state.h"
#include "world/store/read.h"

// No pair has this key, since its ids would be equal.
#define NO_KEY UINT64_MAX

enum {
    CONTACTS_AHEAD = 8,
    PAIR_NS = 10,
    CONTACT_NS = 30,
};

#define HOT static inline __attribute__((always_inline))

typedef struct Pass {
    World *world;
    ContactArray made;
    ContactBlock block;
    const Contact *old, *old_end; // the list ends with NO_KEY
    size_t touch;
    uint64_t touch_key;
    size_t touching_count;
    uint64_t hash;
    Error *error;
} Pass;

static void go_to_touch(Pass *pass, size_t touch) {
    const KeyedArray *order = &pass->world->contacts.touch_order;
    pass->touch = touch;
    pass->touch_key = touch < order->count ? order->items[touch].key : NO_KEY;
}

// Starts the pair's contact at the end of the new list, where it stays only if it is kept.
// Returns the old contact's flags.
HOT uint32_t open_contact(Pass *pass, Contact *contact, uint64_t key, Slot a, Slot b) {
    bool existed = pass->old->key == key;
    uint32_t old_flags = existed ? pass->old->flags : 0;
    contact->key = key;
    contact->a = a;
    contact->b = b;
    contact->flags = 0;
    contact->manifolds = existed ? pass->old->manifolds : NO_MANIFOLD;
    pass->old += existed;
    return old_flags;
}

// NULL if memory runs out.
HOT Contact *next_contact(Pass *pass) {
    if (array_reserve(pass->world->heap, &pass->made, pass->made.count + 1))
        return &pass->made.items[pass->made.count];
    (void)error_out_of_memory(pass->error);
    return NULL;
}

HOT void keep(Pass *pass, const Contact *contact) {
    pass->touching_count += contact->flags & CONTACT_TOUCHING;
    pass->hash += contact->hash;
    pass->made.count++;
}

static bool report(Pass *pass, Contact *contact, uint32_t old_flags) {
    PairOutcome outcome = {&pass->block,
                           contact,
                           (uint32_t)pass->made.count,
                           old_flags & CONTACT_TOUCHING,
                           old_flags & CONTACT_PASSING,
                           NULL,
                           0};
    if (pass->touch_key == contact->key)
        outcome.touches = &pass->world->contacts.touch_order.items[pass->touch];
    for (; pass->touch_key == contact->key; outcome.touch_count++)
        go_to_touch(pass, pass->touch + 1);
    return contact_events_add(pass->world, &outcome) || error_out_of_memory(pass->error);
}

// A pair that `may_have_met` on the way needs a closer look even if it is apart at both ends.
HOT bool close_contact(Pass *pass, Contact *contact, uint32_t old_flags, bool may_have_met) {
    bool changed = (contact->flags ^ old_flags) & CONTACT_TOUCHING;
    bool eventful = changed | (pass->touch_key == contact->key) |
                    (may_have_met & !(old_flags & CONTACT_TOUCHING));
    if (eventful && !report(pass, contact, old_flags))
        return false;
    if ((contact->flags & CONTACT_STATE) | contact->manifolds) {
        contact->hash = contact_hash(&pass->world->contacts, contact);
        keep(pass, contact);
    }
    return true;
}

HOT void collect_impulse(World *world, Contact *contact) {
    double impulse = 0;
    FOR_EACH_MANIFOLD (manifold, &world->contacts, contact) {
        impulse += manifold->tick_impulse;
        manifold->tick_impulse = 0;
    }
    contact->flags |= CONTACT_HAS_IMPULSE;
    contact->impulse = impulse;
}

static double least_separation(const World *world, const Contact *contact) {
    double separation = INFINITY;
    FOR_EACH_MANIFOLD (manifold, &world->contacts, contact)
        if (!manifold->passing)
            separation = real_min(separation, manifold_separation(manifold));
    return separation;
}

// Manifolds lie in no order, so each would be a cache miss.
HOT void prefetch_manifold(const Pass *pass) {
    const Contact *ahead =
        pass->old_end - pass->old > CONTACTS_AHEAD ? pass->old + CONTACTS_AHEAD : pass->old_end;
    const Manifold *pool = pass->world->contacts.manifolds.items;
    manifold_prefetch(&pool[ahead->manifolds]);
    // The first manifold of a nearer contact has arrived, and tells where its second is.
    const Contact *nearer = pass->old + (ahead - pass->old) / 2;
    if (!(nearer->flags & CONTACT_CONVEX_PAIR))
        manifold_prefetch(&pool[pool[nearer->manifolds].next]);
}

HOT bool collide_solid(Pass *pass, Contact *contact, uint32_t old_flags, Pair *pair) {
    World *world = pass->world;
    prefetch_manifold(pass);
    collect_impulse(world, contact);
    // Most of a pile is convex pairs that have not drifted, so that case is tried first.
    bool convex_pair = old_flags & CONTACT_CONVEX_PAIR;
    contact->flags |=
        convex_pair ? old_flags & CONTACT_ROLES : pair_roles(world, contact->a, contact->b);
    PairFrame frame = pair_frame_of(world, contact);
    Manifold *manifold = &world->contacts.manifolds.items[contact->manifolds];
    double separation;
    if (convex_pair && manifold_follow(world, &frame, manifold)) {
        separation = manifold_separation(manifold);
    } else {
        double gap;
        if (!contact_update_manifolds(world, &pass->block, contact, &frame, &gap, pass->error))
            return false;
        const float *travel = world->sprites.travel;
        pair->apart_until = pair_apart_until(travel[pair->a] + travel[pair->b], (float)gap);
        separation = least_separation(world, contact);
    }
    if (contact->manifolds != NO_MANIFOLD)
        pair->apart_until = PAIR_HAD_MANIFOLD;
    // Parts that only touch are in contact if they carry a load, and stay so within the slop.
    bool has_impulse = contact->impulse > 0;
    bool has_load =
        (old_flags & CONTACT_TOUCHING) | has_impulse | (pass->touch_key == contact->key);
    if (separation < (has_load ? SLOP_SHARE : -2 * TOUCH_SHARE) * frame.size)
        contact->flags |= CONTACT_TOUCHING;
    if (separation_is_deep(separation, frame.size))
        contact->flags |= CONTACT_MAY_BE_DEEP;
    if (world->contacts.manifolds.items[contact->manifolds].is_placed)
        contact->flags |= CONTACT_MAY_BE_PLACED;
    return close_contact(pass, contact, old_flags, has_impulse);
}

static uint32_t ledge_contact_state(const World *world, const Contact *contact, uint32_t old_flags,
                                    uint32_t flags) {
    // A walker decides in its own step which ledges hold it, and records those as touches.
    if ((flags & (IS_WALKER | IS_SENSOR)) == IS_WALKER)
        return CONTACT_PASSING;
    Hit hit;
    bool met = (old_flags & CONTACT_TOUCHING) ||
               ledges_meet(world, contact->a, contact->b, old_flags & CONTACT_PASSING, &hit);
    return met ? CONTACT_TOUCHING : CONTACT_PASSING;
}

HOT bool collide_overlap(Pass *pass, Contact *contact, uint32_t old_flags, uint32_t flags,
                         const SimdTest *test) {
    const World *world = pass->world;
    const Pose *pose = world->sprites.pose;
    if (simd_test_is_overlap(test)) {
        contact->flags = CONTACT_TOUCHING | CONTACT_HAS_MTV;
        simd_test_mtv(test, contact->mtv);
    } else if (!simd_test_is_apart(test) &&
               !pair_is_swept_clear(world, contact->a, contact->b, flags) &&
               shapes_overlap(world_shape(world, contact->a), pose[contact->a],
                              world_shape(world, contact->b), pose[contact->b])) {
        contact->flags = CONTACT_TOUCHING;
    }
    if ((flags & IS_LEDGE) && contact->flags)
        contact->flags = ledge_contact_state(world, contact, old_flags, flags);
    return close_contact(pass, contact, old_flags, flags & IS_SWEPT);
}

// A pair that has an old contact or a touch, but did not pass the filter.
static bool collide_apart(Pass *pass, Contact *contact, uint32_t old_flags, uint32_t flags) {
    if (pair_is_solid(flags))
        collect_impulse(pass->world, contact);
    if (!manifold_pool_retire(pass->world, &pass->block, contact->manifolds))
        return error_out_of_memory(pass->error);
    contact->manifolds = NO_MANIFOLD;
    return close_contact(pass, contact, old_flags, pair_is_solid(flags) && contact->impulse > 0);
}

static bool advance_to(Pass *pass, uint64_t key) {
    const World *world = pass->world;
    while (pass->old->key < key || pass->touch_key < key) {
        Keyed pair = {pass->old->key, pass->old->a, pass->old->b};
        if (pass->touch_key < pair.key) {
            const Touch *touch = &world->contacts.touches
                                      .items[world->contacts.touch_order.items[pass->touch].value];
            pair = (Keyed){pass->touch_key, touch->a, touch->b};
        }
        uint32_t flags = world_flags(world, pair.value) | world_flags(world, pair.extra);
        Contact *contact = next_contact(pass);
        if (!contact)
            return false;
        if (!pair_is_active(flags)) {
            *contact = *pass->old++;
            contact->flags &= ~(uint32_t)(CONTACT_BEGAN | CONTACT_HAS_IMPULSE);
            keep(pass, contact);
        } else if (!collide_apart(pass, contact,
                                  open_contact(pass, contact, pair.key, pair.value, pair.extra),
                                  flags)) {
            return false;
        }
    }
    return true;
}

HOT bool collide_pair(Pass *pass, Pair *pair, const SimdTest *test) {
    World *world = pass->world;
    const SpriteHeader *a = &world->sprites.header[pair->a];
    const SpriteHeader *b = &world->sprites.header[pair->b];
    uint64_t key = (uint64_t)a->id << 32 | b->id;
    uint32_t flags = a->flags | b->flags;
    if ((flags & HAS_JOINTS) && pair_is_exempt(world, pair->a, pair->b))
        return true;
    if ((pass->old->key < key || pass->touch_key < key) && !advance_to(pass, key))
        return false;
    Contact *contact = next_contact(pass);
    if (!contact)
        return false;
    uint32_t old_flags = open_contact(pass, contact, key, pair->a, pair->b);
    return pair_is_solid(flags) ? collide_solid(pass, contact, old_flags, pair)
                                : collide_overlap(pass, contact, old_flags, flags, test);
}

static bool merge(Pass *pass, Pair *pairs, size_t count, uint64_t end_key) {
    PairFilter filter;
    for (size_t first = 0; first < count; first += FILTER_BATCH_PAIRS) {
        size_t left = count - first;
        pair_filter_run(pass->world, pairs + first,
                        left < FILTER_BATCH_PAIRS ? left : FILTER_BATCH_PAIRS, &filter);
        for (size_t i = 0; i < filter.count; i++)
            if (!collide_pair(pass, filter.pairs[i], &filter.tests[i]))
                return false;
    }
    return advance_to(pass, end_key);
}

// What the blocks of a pass share.
typedef struct Collide {
    World *world;
    ContactArray *made;
    uint32_t block_count;
    Error *error; // for the first block alone
    atomic_bool has_failed;
    atomic_size_t touching_count;
    _Atomic uint64_t hash;
} Collide;

static uint64_t first_key_of(const Collide *collide, uint32_t block) {
    const World *world = collide->world;
    const PairArray *pairs = &world->broad_phase.pairs;
    size_t first = jobs_block_start(pairs->count, block, collide->block_count);
    if (block == 0 || first == pairs->count)
        return block == 0 ? 0 : NO_KEY;
    const SpriteHeader *header = world->sprites.header;
    return pair_key(header[pairs->items[first].a].id, header[pairs->items[first].b].id);
}

// Blocks lie side by side in memory, so each is worked on in a copy.
static void collide_block(void *context, uint32_t number) {
    Collide *collide = context;
    Contacts *contacts = &collide->world->contacts;
    const PairArray *pairs = &collide->world->broad_phase.pairs;
    ContactBlock *block = &contacts->blocks.items[number];
    uint64_t key = first_key_of(collide, number);
    Error unused;
    Pass pass = {.world = collide->world,
                 .made = number == 0 ? *collide->made : block->made,
                 .block = *block,
                 .old = contacts->list.items + array_count_keys_below(&contacts->list, key),
                 .old_end = contacts->list.items + contacts->list.count,
                 .error = number == 0 ? collide->error : &unused};
    go_to_touch(&pass, array_count_keys_below(&contacts->touch_order, key));
    size_t first = jobs_block_start(pairs->count, number, collide->block_count);
    size_t end = jobs_block_start(pairs->count, number + 1, collide->block_count);
    if (!merge(&pass, end > first ? &pairs->items[first] : NULL, end - first,
               first_key_of(collide, number + 1)))
        collide->has_failed = true;
    *block = pass.block;
    *(number == 0 ? collide->made : &block->made) = pass.made;
    collide->touching_count += pass.touching_count;
    collide->hash += pass.hash;
}

// The cause of a failure does not matter here, since the tick is then tried on one thread.
static bool collide_on_threads(Collide *collide) {
    World *world = collide->world;
    world->team->run(world->team, collide->block_count, collide_block, collide);
    return (manifold_pool_unshare(world) && !collide->has_failed) ||
           error_out_of_memory(collide->error);
}

bool contacts_collide(World *world, Error *error) {
    Contacts *contacts = &world->contacts;
    if (!simd_shapes_refresh(world) || !world_sort(world, &contacts->touch_order) ||
        !array_reserve(world->heap, &contacts->list, contacts->list.count + 1))
        return error_out_of_memory(error);
    contacts->list.items[contacts->list.count] = (Contact){.key = NO_KEY};
    uint32_t blocks = jobs_block_count(world->team, PAIR_NS * world->broad_phase.pairs.count +
                                                        CONTACT_NS * contacts->list.count);
    Collide collide = {.world = world,
                       .made = contacts_begin_pass(world, blocks),
                       .block_count = blocks,
                       .error = error};
    if (!collide.made)
        return error_out_of_memory(error);
    if (blocks > 1 && manifold_pool_share(world)) {
        if (!collide_on_threads(&collide))
            return false;
    } else {
        collide.block_count = 1;
        collide_block(&collide, 0);
        if (collide.has_failed)
            return false;
    }
    if (collide.touching_count > LIMIT_TOUCHING_PAIRS)
        return pairs_over_limit(error);
    contacts->next_hash = collide.hash;
    // The ends of removed sprites came first, and stay before a namesake's begin.
    return (contacts_end_pass(world, collide.block_count) &&
            world_sort(world, &contacts->changes)) ||
           error_out_of_memory(error);
}
