#include "world/contacts/contacts.h"

#include "base/limits.h"
#include "world/contacts/materials.h"
#include "world/contacts/pair_frame.h"
#include "world/state.h"
#include "world/store/read.h"

bool contacts_create(Heap *heap, Contacts *contacts) {
    // The lists are walked by pointer, so even empty ones have a buffer.
    return array_push(heap, &contacts->manifolds, (Manifold){0}) &&
           array_reserve(heap, &contacts->list, 1) &&
           array_reserve(heap, &contacts->spares[0], 1) &&
           array_reserve(heap, &contacts->spares[1], 1);
}

void contacts_free(Contacts *contacts) {
    array_free(&contacts->list);
    array_free(&contacts->spares[0]);
    array_free(&contacts->spares[1]);
    array_free(&contacts->manifolds);
    array_free(&contacts->added);
    array_free(&contacts->retired);
    array_free(&contacts->part_pairs);
    array_free(&contacts->anchored);
    array_free(&contacts->touches);
    array_free(&contacts->touch_order);
    array_free(&contacts->changes);
}

void contacts_begin_tick(Contacts *contacts) {
    contacts->passes = 0;
    contacts->added.count = 0;
    contacts->retired.count = 0;
    contacts->touches.count = 0;
    contacts->touch_order.count = 0;
    contacts->changes.count = 0;
}

ContactArray *contacts_begin_pass(World *world) {
    Contacts *contacts = &world->contacts;
    ContactArray *made = &contacts->spares[contacts->passes];
    made->count = 0;
    if (made->capacity > contacts->list.count)
        return made;
    return array_reserve(world->heap, made, array_capacity_for(contacts->list.count)) ? made : NULL;
}

void contacts_end_pass(Contacts *contacts) {
    SWAP(contacts->list, contacts->spares[contacts->passes]);
    contacts->passes++;
    contacts->has_anchored = false;
}

static void free_manifolds(Contacts *contacts, const U32Array *indexes) {
    for (size_t i = 0; i < indexes->count; i++) {
        contacts->manifolds.items[indexes->items[i]].next = contacts->free_manifold;
        contacts->free_manifold = indexes->items[i];
    }
    contacts->manifold_count -= indexes->count;
}

void contacts_commit(Contacts *contacts) {
    free_manifolds(contacts, &contacts->retired);
    contacts->skipped_last_tick = contacts->passes == 0;
    if (!contacts->skipped_last_tick)
        contacts->hash = contacts->next_hash;
}

void contacts_undo(Contacts *contacts) {
    if (contacts->passes > 0)
        SWAP(contacts->list, contacts->spares[0]);
    free_manifolds(contacts, &contacts->added);
    contacts_begin_tick(contacts);
    for (size_t i = 0; i < contacts->list.count; i++) {
        const Contact *contact = &contacts->list.items[i];
        FOR_EACH_MANIFOLD (manifold, contacts, contact)
            manifold->tick_impulse = 0;
    }
    contacts->manifolds_stale = true;
    contacts->has_anchored = false;
}

void contacts_resync_manifolds(World *world) {
    Contacts *contacts = &world->contacts;
    for (size_t i = 0; contacts->manifolds_stale && i < contacts->list.count; i++) {
        const Contact *contact = &contacts->list.items[i];
        if (contact->manifolds == NO_MANIFOLD || !contact_is_current(world, contact))
            continue;
        PairFrame frame = pair_frame_of(world, contact);
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            manifold_follow(world, &frame, manifold);
            manifold->friction = manifold_friction(world, contact, manifold);
        }
    }
    contacts->manifolds_stale = false;
}

uint32_t contacts_add_manifold(World *world, const Manifold *manifold, Error *error) {
    Contacts *contacts = &world->contacts;
    if (contacts->manifold_count - contacts->retired.count >= LIMIT_MANIFOLDS) {
        error_write(error, ERROR_LIMIT, "more than %d pairs of parts would touch", LIMIT_MANIFOLDS);
        return NO_MANIFOLD;
    }
    uint32_t index = contacts->free_manifold;
    bool is_fresh = index == NO_MANIFOLD;
    index = is_fresh ? (uint32_t)contacts->manifolds.count : index;
    if (!array_reserve(world->heap, &contacts->manifolds, (size_t)index + 1) ||
        !array_push(world->heap, &contacts->added, index)) {
        (void)error_out_of_memory(error);
        return NO_MANIFOLD;
    }
    if (is_fresh)
        contacts->manifolds.count++;
    else
        contacts->free_manifold = contacts->manifolds.items[index].next;
    contacts->manifolds.items[index] = *manifold;
    contacts->manifold_count++;
    return index;
}

bool contacts_retire_manifolds(World *world, uint32_t first) {
    Contacts *contacts = &world->contacts;
    for (uint32_t at = first; at != NO_MANIFOLD; at = contacts->manifolds.items[at].next)
        if (!array_push(world->heap, &contacts->retired, at))
            return false;
    return true;
}

bool contacts_add_touch(World *world, Touch touch) {
    Contacts *contacts = &world->contacts;
    if (world_id(world, touch.a) > world_id(world, touch.b)) {
        SWAP(touch.a, touch.b);
        touch.hit.normal = vec_neg(touch.hit.normal);
    }
    Keyed order = {pair_key(world_id(world, touch.a), world_id(world, touch.b)),
                   (uint32_t)contacts->touches.count, 0};
    return array_push(world->heap, &contacts->touches, touch) &&
           array_push(world->heap, &contacts->touch_order, order);
}

// The phase shares a word with the touch's number, which counts from 1.
bool contacts_add_change(World *world, uint64_t key, Phase phase, uint32_t contact,
                         uint32_t touch) {
    return array_push(world->heap, &world->contacts.changes,
                      (Keyed){key, contact, (touch + 1) << 2 | phase});
}

Report contacts_change(const Contacts *contacts, size_t index) {
    Keyed change = contacts->changes.items[index];
    return (Report){(uint32_t)(change.key >> 32), (uint32_t)change.key, change.extra & 3,
                    change.value, (change.extra >> 2) - 1};
}

Contact *contacts_begun_without_impulse(const Contacts *contacts, size_t change) {
    Report report = contacts_change(contacts, change);
    if (report.contact == NO_INDEX)
        return NULL;
    Contact *contact = &contacts->list.items[report.contact];
    bool bounced = report.touch != NO_INDEX && contacts->touches.items[report.touch].impulse > 0;
    return contact->manifolds != NO_MANIFOLD && contact->impulse == 0 && !bounced ? contact : NULL;
}

bool contacts_list_anchored(World *world) {
    Contacts *contacts = &world->contacts;
    if (contacts->has_anchored)
        return true;
    contacts->anchored.count = 0;
    for (uint32_t i = 0; i < contacts->list.count; i++)
        if ((contacts->list.items[i].flags & CONTACT_ANCHORED) &&
            !array_push(world->heap, &contacts->anchored, i))
            return false;
    contacts->has_anchored = true;
    return true;
}

bool contact_is_orphan(const World *world, const Contact *contact) {
    const SpriteHeader *a = &world->sprites.header[contact->a];
    const SpriteHeader *b = &world->sprites.header[contact->b];
    return ((uint64_t)a->id << 32 | b->id) != contact->key || ((a->flags | b->flags) & MARK_NEW);
}

bool contact_is_current(const World *world, const Contact *contact) {
    return !contact_is_orphan(world, contact) &&
           !((world_flags(world, contact->a) | world_flags(world, contact->b)) & MARK_RESHAPED);
}
