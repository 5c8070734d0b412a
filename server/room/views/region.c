#include "room/views/region.h"

#include "world/broad_phase/broad_phase_query.h"

Region region_of(const ViewSpec *spec, World *world, SampleCache *cache) {
    if (spec->has_area)
        return (Region){world, cache, REGION_BOUNDED, spec->area, 0};
    if (spec->follow == 0)
        return (Region){world, cache, .kind = REGION_EVERYWHERE};
    Slot followed = world_find(world, spec->follow);
    if (followed == NO_SLOT)
        return (Region){world, cache, .kind = REGION_NOWHERE};
    Vec2 centre = world_pose(world, followed).pos;
    return (Region){world, cache, REGION_BOUNDED, {centre, centre}, spec->range};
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
    return region_meets_box(region, sample_cache_box(region->cache, region->world, slot));
}

typedef struct Collecting {
    const Region *region;
    Heap *heap;
    KeyedArray *found;
} Collecting;

static bool note_candidate(void *context, Slot slot) {
    Collecting *work = context;
    sample_cache_prefetch(work->region->cache, slot);
    return array_push(work->heap, work->found, (Keyed){.value = slot});
}

// The candidates are tested only once all are listed, by when their boxes have reached the cache.
bool region_collect(const Region *region, Heap *heap, KeyedArray *found) {
    if (region->kind == REGION_NOWHERE)
        return true;
    size_t kept = found->count;
    Collecting work = {region, heap, found};
    Box bounds = box_grow(region->core, region->radius);
    if (!broad_phase_query_box(region->world, bounds, UINT32_MAX, note_candidate, &work))
        return false;
    for (size_t i = kept; i < found->count; i++) {
        Slot slot = found->items[i].value;
        found->items[kept] = (Keyed){world_id(region->world, slot), slot, 0};
        kept += region_meets_box(region, sample_cache_box(region->cache, region->world, slot));
    }
    found->count = kept;
    return true;
}
