#include "world/shrink.h"

#include "world/state.h"
#include "world/store/read.h"

#include <assert.h>

enum {
    FIRST_SHRINK_TICKS = 64,
};

// Also puts the manifolds in their contacts' order, which is the order that a tick reads them in.
static void pack_manifolds(World *world) {
    Contacts *contacts = &world->contacts;
    __typeof__(contacts->manifolds) packed = {0};
    if (!array_reserve(world->heap, &packed, array_capacity_for(contacts->manifold_count)))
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
    contacts->free_manifold = NO_MANIFOLD;
}

static void shrink(World *world) {
    Heap *heap = world->heap;
    Contacts *contacts = &world->contacts;
    pack_manifolds(world);
    array_shrink_to_fit(heap, &contacts->list);
    contacts->spares[0].count = contacts->spares[1].count = 0;
    array_shrink_to_fit(heap, &contacts->spares[0]);
    array_shrink_to_fit(heap, &contacts->spares[1]);
    array_free(&contacts->added);
    array_free(&contacts->retired);
    array_free(&contacts->part_pairs);
    array_free(&contacts->touches);
    array_free(&contacts->touch_order);
    array_free(&contacts->changes);
    PairArray *pairs = &world->broad_phase.pairs;
    array_shrink(heap, &pairs->items, &pairs->capacity,
                 array_capacity_for(pairs->count) + PAIRS_AHEAD, sizeof(Pair));
    array_free(&world->broad_phase.found);
    array_free(&world->sort_spare);
    array_free(&world->moves.all);
    array_free(&world->moves.segments);
    arena_free(&world->arena);
}

void world_shrink_when_due(World *world) {
    ShrinkSchedule *shrink_schedule = &world->shrink_schedule;
    size_t count = world_sprite_count(world);
    if (count > 2 * shrink_schedule->sprite_count || count < shrink_schedule->sprite_count / 2)
        *shrink_schedule = (ShrinkSchedule){count, 0};
    uint64_t ticks = ++shrink_schedule->ticks;
    if (ticks >= FIRST_SHRINK_TICKS && (ticks & (ticks - 1)) == 0)
        shrink(world);
}
