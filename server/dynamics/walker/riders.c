#include "dynamics/walker/riders.h"

#include "dynamics/walker/motion/depenetrate.h"
#include "dynamics/walker/motion/slide.h"
#include "dynamics/walker/turn_order.h"
#include "geometry/shapes/part.h"
#include "world/internal.h"

// In the carrier's extents: how near to it a rider must still be.
#define RIDER_RANGE 0x1p-6

typedef struct RiderSearch {
    World *world;
    uint32_t carrier_id;
    Slot first; // which a ring of walkers with different ups would come back to
    Vec2 way;
    Box range;
    KeyedArray found;
} RiderSearch;

static bool note_rider(void *context, Slot slot) {
    RiderSearch *search = context;
    World *world = search->world;
    return world->sprites.status[slot].ground != search->carrier_id || slot == search->first ||
           !box_meets(search->range, moves_swept_box(world, slot)) ||
           array_push(world->heap, &search->found, (Keyed){world_id(world, slot), slot, 0});
}

static bool add_riders_of(Riders *riders, uint32_t carrier, RiderSearch *search) {
    World *world = search->world;
    KeyedArray *found = &search->found;
    Slot slot = riders->items[carrier].slot;
    Box bounds = moves_swept_box(world, slot);
    search->carrier_id = world_id(world, slot);
    search->range = box_grow(bounds, RIDER_RANGE * box_extent(bounds));
    found->count = 0;
    if (!broad_phase_query_box(world, search->range, world_profile(world, slot)->mask, note_rider,
                               search) ||
        !world_sort(world, found))
        return false;
    for (size_t i = 0; i < found->count; i++)
        found->items[i].key = turn_key(world_pose(world, found->items[i].value).pos, search->way);
    bool listed = world_sort(world, found);
    for (size_t i = 0; listed && i < found->count; i++) {
        Slot rider = found->items[i].value;
        listed =
            array_push(world->heap, riders, (Rider){rider, carrier, world_pose(world, rider).pos});
    }
    return listed;
}

bool riders_find(Riders *riders, World *world, Slot slot, Vec2 way) {
    RiderSearch search = {.world = world, .first = slot, .way = way};
    bool listed = array_push(world->heap, riders, (Rider){slot, 0, world_pose(world, slot).pos});
    for (uint32_t i = 0; listed && i < riders->count; i++)
        listed = add_riders_of(riders, i, &search);
    array_free(&search.found);
    return listed;
}

static Vec2 shift_of(const Rider *rider, const World *world) {
    return vec_sub(world_pose(world, rider->slot).pos, rider->start);
}

bool riders_carry(const Riders *riders, World *world) {
    for (size_t i = 1; i < riders->count; i++) {
        const Rider *rider = &riders->items[i];
        Character character;
        character_load(&character, world, rider->slot);
        character_carry(&character, vec_sub(shift_of(&riders->items[rider->carrier], world),
                                            shift_of(rider, world)));
        character_depenetrate(&character);
        character_walk(&character, (Vec2){0, 0}, false, &(Ground){0});
        character_store(&character);
        if (character.out_of_memory)
            return false;
    }
    return true;
}
