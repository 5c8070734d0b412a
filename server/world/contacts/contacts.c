#include "world/contacts/contacts.h"

#include "world/contacts/manifold_pool.h"
#include "world/contacts/materials.h"
#include "world/contacts/pair_frame.h"
#include "world/state.h"
#include "world/store/read.h"

bool contacts_create(Heap *heap, Contacts *contacts) {
    // The lists are walked by pointer, so even empty ones have a buffer.
    return array_push(heap, &contacts->manifolds, (Manifold){0}) &&
           array_push(heap, &contacts->blocks, (ContactBlock){0}) &&
           array_reserve(heap, &contacts->list, 1) &&
           array_reserve(heap, &contacts->spares[0], 1) &&
           array_reserve(heap, &contacts->spares[1], 1);
}

void contacts_free_blocks(Contacts *contacts) {
    for (size_t i = 0; i < contacts->blocks.count; i++) {
        ContactBlock *block = &contacts->blocks.items[i];
        array_free(&block->made);
        array_free(&block->changes);
        array_free(&block->touches);
        array_free(&block->retired);
        array_free(&block->part_pairs);
        array_free(&block->sort_spare);
    }
}

void contacts_free(Contacts *contacts) {
    array_free(&contacts->list);
    array_free(&contacts->spares[0]);
    array_free(&contacts->spares[1]);
    array_free(&contacts->manifolds);
    array_free(&contacts->supply.free);
    contacts_free_blocks(contacts);
    array_free(&contacts->blocks);
    array_free(&contacts->anchored);
    array_free(&contacts->touches);
    array_free(&contacts->touch_order);
    array_free(&contacts->changes);
}

void contacts_begin_tick(Contacts *contacts) {
    contacts->passes = 0;
    contacts->touches.count = 0;
    contacts->touch_order.count = 0;
    contacts->changes.count = 0;
}

ContactArray *contacts_begin_pass(World *world, uint32_t block_count) {
    Contacts *contacts = &world->contacts;
    while (contacts->blocks.count < block_count)
        if (!array_push(world->heap, &contacts->blocks, (ContactBlock){0}))
            return NULL;
    for (uint32_t i = 0; i < block_count; i++) {
        ContactBlock *block = &contacts->blocks.items[i];
        block->made.count = block->changes.count = block->touches.count = 0;
    }
    ContactArray *made = &contacts->spares[contacts->passes];
    made->count = 0;
    if (made->capacity > contacts->list.count)
        return made;
    return array_reserve(world->heap, made, array_capacity_for(contacts->list.count)) ? made : NULL;
}

// A block numbers its contacts from 0, and its touches from `first_own_touch`.
static bool append_block(World *world, const ContactBlock *block, size_t first_own_touch) {
    Contacts *contacts = &world->contacts;
    ContactArray *made = &contacts->spares[contacts->passes];
    KeyedArray *changes = &contacts->changes;
    if (!array_reserve(world->heap, changes, changes->count + block->changes.count))
        return false;
    uint32_t contact_shift = block == contacts->blocks.items ? 0 : (uint32_t)made->count;
    uint32_t touch_shift = (uint32_t)(contacts->touches.count - first_own_touch);
    for (size_t i = 0; i < block->changes.count; i++) {
        Keyed change = block->changes.items[i];
        change.value += change.value == NO_INDEX ? 0 : contact_shift;
        change.extra +=
            change.extra >> PHASE_BITS > first_own_touch ? touch_shift << PHASE_BITS : 0;
        changes->items[changes->count++] = change;
    }
    return array_append(world->heap, made, &block->made) &&
           array_append(world->heap, &contacts->touches, &block->touches);
}

bool contacts_end_pass(World *world, uint32_t block_count) {
    Contacts *contacts = &world->contacts;
    size_t first_own_touch = contacts->touches.count;
    for (uint32_t i = 0; i < block_count; i++)
        if (!append_block(world, &contacts->blocks.items[i], first_own_touch))
            return false;
    SWAP(contacts->list, contacts->spares[contacts->passes]);
    contacts->passes++;
    contacts->has_anchored = false;
    return true;
}

void contacts_commit(Contacts *contacts) {
    manifold_pool_commit(contacts);
    contacts->skipped_last_tick = contacts->passes == 0;
    if (!contacts->skipped_last_tick)
        contacts->hash = contacts->next_hash;
}

void contacts_undo(Contacts *contacts) {
    if (contacts->passes > 0)
        SWAP(contacts->list, contacts->spares[0]);
    manifold_pool_undo(contacts);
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

Report contacts_change(const Contacts *contacts, size_t index) {
    Keyed change = contacts->changes.items[index];
    return (Report){(uint32_t)(change.key >> 32), (uint32_t)change.key,
                    change.extra & ((1U << PHASE_BITS) - 1), change.value,
                    (change.extra >> PHASE_BITS) - 1};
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
