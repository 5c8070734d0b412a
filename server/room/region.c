#include "room/region.h"

#include "world/nearby.h"

Region region_of(const ViewSpec *spec, World *world, Gallery *gallery) {
    if (spec->has_area)
        return (Region){world, gallery, REGION_BOUNDED, spec->area, 0};
    if (spec->follow == 0)
        return (Region){world, gallery, .kind = REGION_EVERYWHERE};
    Slot followed = world_find(world, spec->follow);
    if (followed == NO_SLOT)
        return (Region){world, gallery, .kind = REGION_NOWHERE};
    Vec2 centre = world_pose(world, followed).pos;
    return (Region){world, gallery, REGION_BOUNDED, {centre, centre}, spec->range};
}

bool region_meets_box(const Region *region, Box box) {
    if (region->kind != REGION_BOUNDED)
        return region->kind == REGION_EVERYWHERE;
    Box core = region->core;
    Vec2 gap = {real_max(real_max(box.min.x - core.max.x, core.min.x - box.max.x), 0),
                real_max(real_max(box.min.y - core.max.y, core.min.y - box.max.y), 0)};
    return vec_dot(gap, gap) <= region->radius * region->radius;
}

bool region_holds(const Region *region, Slot slot) {
    if (slot == NO_SLOT || region->kind != REGION_BOUNDED)
        return slot != NO_SLOT && region->kind == REGION_EVERYWHERE;
    return region_meets_box(region, gallery_box(region->gallery, region->world, slot));
}

typedef struct Collecting {
    const Region *region;
    Heap *heap;
    KeyedArray *found;
} Collecting;

static bool collect_one(void *context, Slot slot) {
    Collecting *work = context;
    const Region *region = work->region;
    return !region_holds(region, slot) ||
           array_push(work->heap, work->found, (Keyed){world_id(region->world, slot), slot, 0});
}

bool region_collect(const Region *region, Heap *heap, KeyedArray *found) {
    Collecting work = {region, heap, found};
    return region->kind == REGION_NOWHERE ||
           nearby_box(region->world, box_grow(region->core, region->radius), UINT32_MAX,
                      collect_one, &work);
}
