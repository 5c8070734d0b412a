#include "world/contacts/manifold_pool.h"

#include "base/limits.h"
#include "world/state.h"

#include <assert.h>

enum {
    // Threads claim this many at a time, so that they seldom meet at the counter.
    CLAIM = 32,
    // A shared pool has room for the last tick's takings twice over, and this share of its count.
    SPARE_DIVISOR = 4,
    TAKES_AHEAD = 3,
};

static size_t index_of_take(const Contacts *contacts, size_t take) {
    const U32Array *free = &contacts->supply.free;
    return take < free->count ? free->items[free->count - 1 - take]
                              : contacts->manifolds.count + (take - free->count);
}

// Free manifolds lie in no order, and each is read as soon as it is written.
static uint32_t index_to_fill(const Contacts *contacts, size_t take) {
    if (take + TAKES_AHEAD < contacts->supply.free.count)
        manifold_prefetch(&contacts->manifolds.items[index_of_take(contacts, take + TAKES_AHEAD)]);
    return (uint32_t)index_of_take(contacts, take);
}

static bool reserve_takes(World *world, size_t count) {
    Contacts *contacts = &world->contacts;
    if (count <= contacts->supply.free.count)
        return true;
    size_t wanted = index_of_take(contacts, count);
    return array_reserve(world->heap, &contacts->manifolds, wanted) &&
           array_reserve(world->heap, &contacts->supply.free, wanted);
}

static uint32_t take_shared(Contacts *contacts, ContactBlock *block, Error *error) {
    if (block->next_take == block->end_take) {
        size_t first = atomic_fetch_add(&contacts->supply.taken, CLAIM);
        if (first + CLAIM > contacts->supply.shared_end) {
            (void)error_out_of_memory(error);
            return NO_MANIFOLD;
        }
        block->next_take = first;
        block->end_take = first + CLAIM;
    }
    return index_to_fill(contacts, block->next_take++);
}

uint32_t manifold_pool_take(World *world, ContactBlock *block, Error *error) {
    Contacts *contacts = &world->contacts;
    if (contacts->supply.shared_end > 0)
        return take_shared(contacts, block, error);
    if (manifold_pool_count(contacts) - block->retired.count >= LIMIT_MANIFOLDS) {
        error_write(error, ERROR_LIMIT, "more than %d pairs of parts would touch", LIMIT_MANIFOLDS);
        return NO_MANIFOLD;
    }
    size_t take = contacts->supply.taken;
    if (!reserve_takes(world, take + 1)) {
        (void)error_out_of_memory(error);
        return NO_MANIFOLD;
    }
    atomic_store_explicit(&contacts->supply.taken, take + 1, memory_order_relaxed);
    return index_to_fill(contacts, take);
}

bool manifold_pool_retire(World *world, ContactBlock *block, uint32_t first) {
    for (uint32_t at = first; at != NO_MANIFOLD; at = world->contacts.manifolds.items[at].next)
        if (!array_push(world->heap, &block->retired, at))
            return false;
    return true;
}

// Threads never get near the limit, which only one thread can check in order.
bool manifold_pool_share(World *world) {
    ManifoldSupply *supply = &world->contacts.supply;
    size_t count = manifold_pool_count(&world->contacts);
    size_t spare =
        2 * supply->taken_before + count / SPARE_DIVISOR + CLAIM * world->contacts.blocks.count;
    if (count + spare >= LIMIT_MANIFOLDS || !reserve_takes(world, supply->taken + spare))
        return false;
    supply->shared_end = supply->taken + spare;
    return true;
}

bool manifold_pool_unshare(World *world) {
    Contacts *contacts = &world->contacts;
    contacts->supply.shared_end = 0;
    bool retired = true;
    for (size_t i = 0; i < contacts->blocks.count; i++) {
        ContactBlock *block = &contacts->blocks.items[i];
        for (; block->next_take < block->end_take; block->next_take++)
            retired = retired && array_push(world->heap, &block->retired,
                                            (uint32_t)index_of_take(contacts, block->next_take));
    }
    return retired;
}

void manifold_pool_commit(Contacts *contacts) {
    ManifoldSupply *supply = &contacts->supply;
    size_t taken = supply->taken_before = supply->taken;
    size_t reused = taken < supply->free.count ? taken : supply->free.count;
    supply->free.count -= reused;
    contacts->manifolds.count += taken - reused;
    for (size_t i = 0; i < contacts->blocks.count; i++) {
        const U32Array *retired = &contacts->blocks.items[i].retired;
        assert(supply->free.count + retired->count <= supply->free.capacity);
        for (size_t at = 0; at < retired->count; at++)
            supply->free.items[supply->free.count++] = retired->items[at];
    }
    manifold_pool_undo(contacts);
}

void manifold_pool_undo(Contacts *contacts) {
    atomic_store_explicit(&contacts->supply.taken, 0, memory_order_relaxed);
    for (size_t i = 0; i < contacts->blocks.count; i++)
        contacts->blocks.items[i].retired.count = 0;
}

void manifold_pool_pack(World *world) {
    Contacts *contacts = &world->contacts;
    __typeof__(contacts->manifolds) packed = {0};
    if (!array_reserve(world->heap, &packed, array_capacity_for(manifold_pool_count(contacts))))
        return;
    assert(packed.items);
    packed.items[packed.count++] = (Manifold){0};
    for (size_t i = 0; i < contacts->list.count; i++) {
        const Contact old = contacts->list.items[i];
        uint32_t *link = &contacts->list.items[i].manifolds;
        FOR_EACH_MANIFOLD (manifold, contacts, &old) {
            *link = (uint32_t)packed.count;
            packed.items[packed.count] = *manifold;
            link = &packed.items[packed.count++].next;
        }
    }
    array_free(&contacts->manifolds);
    contacts->manifolds = packed;
    U32Array *free = &contacts->supply.free;
    free->count = 0;
    array_shrink(world->heap, &free->items, &free->capacity, packed.capacity, sizeof(uint32_t));
}
