// The first collision pass of a tick, which catches up with what calls have done since the last.
#include "world/contacts/pair_frame.h"

enum {
    DISPLACED = MARK_NEW | MARK_TELEPORTED | MARK_RESHAPED,
};

typedef struct Review {
    World *world;
    ContactArray *reviewed;
    const Contact *old, *old_end;
    Error *error;
} Review;

static bool any_displaced(const World *world) {
    const SlotList *edited = &world->sprites.edited;
    for (uint32_t i = 0; i < edited->count; i++)
        if (world_flags(world, edited->slots[i]) & DISPLACED)
            return true;
    return false;
}

bool contacts_need_review(const World *world) {
    return world->sprites.any_removed || any_displaced(world);
}

static bool keep(Review *review, const Contact *contact) {
    if (!(contact->flags & CONTACT_STATE) && contact->manifolds == NO_MANIFOLD)
        return true;
    return array_push(review->world->heap, review->reviewed, *contact) ||
           error_out_of_memory(review->error);
}

// Takes the next old contact, less whatever no longer holds.
static bool take_old(Review *review, bool keep_manifolds, Contact *contact) {
    World *world = review->world;
    *contact = *review->old++;
    if (keep_manifolds && contact_is_current(world, contact))
        return true;
    if (!contacts_retire_manifolds(world, contact->manifolds))
        return error_out_of_memory(review->error);
    contact->manifolds = NO_MANIFOLD;
    contact->flags &= CONTACT_STATE;
    if (!contact_is_orphan(world, contact))
        return true;
    bool was_touching = contact->flags & CONTACT_TOUCHING;
    contact->flags = 0;
    return !was_touching ||
           contacts_add_change(world, contact->key, PHASE_END, NO_INDEX, NO_INDEX) ||
           error_out_of_memory(review->error);
}

// Goes through the old contacts before `key`. A displaced one among them is out of reach now.
static bool pass_over(Review *review, uint64_t key) {
    while (review->old < review->old_end && review->old->key < key) {
        uint32_t flags =
            world_flags(review->world, review->old->a) | world_flags(review->world, review->old->b);
        Contact contact;
        if (!take_old(review, !(flags & DISPLACED), &contact) || !keep(review, &contact))
            return false;
    }
    return true;
}

static bool review_pair(Review *review, Pair pair) {
    World *world = review->world;
    uint64_t key = pair_key(world_id(world, pair.a), world_id(world, pair.b));
    Contact contact = {.key = key};
    if (!pass_over(review, key))
        return false;
    if (review->old < review->old_end && review->old->key == key &&
        !take_old(review, true, &contact))
        return false;
    contact.a = pair.a;
    contact.b = pair.b;
    contact.flags =
        (contact.flags & CONTACT_STATE) | pair_roles(world, pair.a, pair.b) | CONTACT_MAY_BE_DEEP;
    Bearing bearing = bearing_of(world, &contact);
    double gap;
    return contact_update_manifolds(world, &contact, &bearing, &gap, review->error) &&
           keep(review, &contact);
}

static bool review_displaced(Review *review) {
    World *world = review->world;
    if (!pairs_update(world, review->error))
        return false;
    for (size_t i = 0; i < world->index.pairs.count; i++) {
        Pair pair = world->index.pairs.items[i];
        uint32_t flags = world_flags(world, pair.a) | world_flags(world, pair.b);
        if ((flags & DISPLACED) && pair_is_solid(flags) && !pair_is_exempt(world, pair.a, pair.b) &&
            !review_pair(review, pair))
            return false;
    }
    return true;
}

bool contacts_review(World *world, Error *error) {
    Contacts *contacts = &world->contacts;
    const Contact *old = contacts->list.items;
    Review review = {world, contacts_begin_pass(world), old, old + contacts->list.count, error};
    if (!review.reviewed)
        return error_out_of_memory(error);
    if (world->sprites.dynamic_count > 0 && any_displaced(world) && !review_displaced(&review))
        return false;
    if (!pass_over(&review, UINT64_MAX))
        return false;
    contacts_end_pass(contacts);
    return true;
}
