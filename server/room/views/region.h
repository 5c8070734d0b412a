// The part of the world that a view covers just now: all within `radius` of a box.
#pragma once

#include "base/sort.h"
#include "room/history/sprite_sample.h"
#include "room/views/view_spec.h"

typedef struct Region {
    World *world;
    SampleCache *cache;
    enum {
        REGION_EVERYWHERE,
        REGION_NOWHERE,
        REGION_BOUNDED
    } kind;
    Box core;
    double radius;
} Region;

Region region_of(const ViewSpec *spec, World *world, SampleCache *cache);
bool region_meets_box(const Region *region, Box box);
// Tests the sprite's bounding box. False for NO_SLOT.
bool region_holds(const Region *region, Slot slot);
// Appends, in no order, the id and slot of each sprite in a region that is not everywhere.
bool region_collect(const Region *region, Heap *heap, KeyedArray *found);
