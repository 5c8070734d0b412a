#include "room/walls/sight.h"

#include "world/query/report.h"

Sight sight_of(Room *room, const Wall *wall) {
    World *world = sim_world(room->sim);
    if (!wall)
        return (Sight){.region = {world, &room->cache, .kind = REGION_EVERYWHERE}};
    const ViewSpec *filters = &wall->filters;
    Region region = region_of(filters, world, &room->cache);
    const Vec2 *last =
        filters->follow != 0 ? last_positions_find(&room->last_positions, filters->follow) : NULL;
    if (last && region.kind == REGION_NOWHERE)
        region = (Region){world, &room->cache, REGION_BOUNDED, {*last, *last}, filters->range};
    return (Sight){wall, region};
}

static bool is_listed(const Wall *wall, uint32_t id) {
    return !wall->filters.has_ids || ids_contain(&wall->filters.ids, id);
}

bool sight_holds_slot(const Sight *sight, Slot slot) {
    const Wall *wall = sight->wall;
    if (!wall || slot == NO_SLOT)
        return !wall;
    const World *world = sight->region.world;
    uint32_t id = world_id(world, slot);
    return is_listed(wall, id) &&
           (id == wall->filters.follow ||
            (region_holds(&sight->region, slot) &&
             (!wall->has_mask || world_traits(world, slot).layer & wall->mask)));
}

bool sight_holds(const Sight *sight, uint32_t id) {
    return !sight->wall || sight_holds_slot(sight, world_find(sight->region.world, id));
}

bool sight_holds_reported(const Sight *sight, uint32_t id) {
    const Wall *wall = sight->wall;
    const RemovedSprite *removed = wall ? report_find_removed(sight->region.world, id) : NULL;
    if (!removed)
        return sight_holds(sight, id);
    return is_listed(wall, id) &&
           (id == wall->filters.follow || (region_meets_box(&sight->region, removed->box) &&
                                           (!wall->has_mask || removed->layer & wall->mask)));
}

Region sight_view_region(const Sight *sight, const ViewSpec *spec) {
    Region region = sight->region;
    if (sight->wall && spec->follow != 0 && spec->follow == sight->wall->filters.follow) {
        region.radius = real_min(spec->range, region.radius);
        return region;
    }
    if (spec->follow == 0 || sight_holds(sight, spec->follow))
        return region_of(spec, region.world, region.cache);
    region.kind = REGION_NOWHERE;
    return region;
}
