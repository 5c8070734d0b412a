#include "world/shrink.h"

#include "world/contacts/contacts.h"
#include "world/contacts/manifold_pool.h"
#include "world/state.h"
#include "world/store/read.h"

enum {
    FIRST_SHRINK_TICKS = 64,
};

void world_shrink(World *world) {
    Heap *heap = world->heap;
    Contacts *contacts = &world->contacts;
    array_shrink_to_fit(heap, &contacts->list);
    contacts->spares[0].count = contacts->spares[1].count = 0;
    array_shrink_to_fit(heap, &contacts->spares[0]);
    array_shrink_to_fit(heap, &contacts->spares[1]);
    contacts_free_blocks(contacts);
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
    arena_free(&world->stage_arena);
    // Last, because it needs memory for a copy.
    manifold_pool_pack(world);
}

void world_shrink_when_due(World *world) {
    ShrinkSchedule *shrink_schedule = &world->shrink_schedule;
    size_t count = world_sprite_count(world);
    if (count > 2 * shrink_schedule->sprite_count || count < shrink_schedule->sprite_count / 2)
        *shrink_schedule = (ShrinkSchedule){count, 0};
    uint64_t ticks = ++shrink_schedule->ticks;
    if (ticks >= FIRST_SHRINK_TICKS && (ticks & (ticks - 1)) == 0)
        world_shrink(world);
}
