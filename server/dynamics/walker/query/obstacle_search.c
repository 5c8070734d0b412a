// A walk makes several sweeps in one small region, so the region's obstacles are gathered once and
// cached. What does not fit the cache (a long move, a crowd, a walker of many parts) is streamed
// from the broad phase for each sweep instead.
//
// The broad phase offers some sprites that are not really there, and which ones is no part of the
// state. So both ways test exact bounds before anything is counted.
#include "dynamics/walker/query/obstacle_search.h"

#include "dynamics/walker/query/obstacle.h"
#include "world/internal.h"

enum {
    // What a streamed sprite and a streamed obstacle cost, in the units of SEARCH_WORK.
    SPRITE_WORK = 256,
    OBSTACLE_WORK = 16,
};

typedef struct Search {
    Character *character;
    Box positions;
    Box space; // what the walker covers from those positions
    Slot slot;
    Pose pose; // of the solid being searched

    // For streaming.
    Vec2 shift;
    double margin;
    SweepScope scope;
    ObstacleVisitor *visit;
    void *context;
} Search;

static Box covered_space(const Character *character, Box positions) {
    Box own = box_grow(character->own.core,
                       character->own.radius + character->skin + character->tolerance);
    return (Box){vec_add(positions.min, own.min), vec_add(positions.max, own.max)};
}

static inline Obstacle obstacle_of(const Search *search, RoundedBox own, uint32_t own_part,
                                   uint32_t number, const Part *part) {
    const Character *character = search->character;
    bool aligned = character->aligned && part_is_aligned(part, search->pose.rot);
    Box core = part_core_bounds(part, search->pose);
    RoundedBox box = {{vec_sub(core.min, own.core.max), vec_sub(core.max, own.core.min)},
                      part->radius + own.radius + character->skin};
    return (Obstacle){.box = box,
                      .bounds = box_grow(box.core, box.radius),
                      .slot = search->slot,
                      .flags = world_flags(character->world, search->slot),
                      .part = number,
                      .own_part = own_part,
                      .aligned = aligned};
}

// A fast, fragile kinematic sprite breaks at the first touch, so it must not push a walker for the
// rest of its way. The narrow phase sweeps such a pair, and reports the touch.
static inline bool is_fragile_bullet(const Character *character, Slot slot) {
    uint32_t flags = world_flags(character->world, slot);
    return (flags & (IS_SWEPT | IS_DYNAMIC | IS_WALKER | IS_LEDGE)) == IS_SWEPT &&
           world_profile(character->world, slot)->fragile && slot != character->ground;
}

// Returns the sprite's shape if it is a solid that the walker meets, and notes its pose.
static inline const Shape *enter_solid(Search *search, Slot slot) {
    const Character *character = search->character;
    const World *world = character->world;
    if (slot == character->slot || (world_flags(world, slot) & IS_SENSOR) ||
        is_fragile_bullet(character, slot))
        return NULL;
    const Shape *shape = world->sprites.traits_ref[slot].shape;
    search->slot = slot;
    search->pose = character->time < 1 ? solid_pose(character, slot) : world->sprites.pose[slot];
    return box_meets(box_placed(shape->bounds, search->pose), search->space) &&
                   world_pair_meets(world, character->slot, slot)
               ? shape
               : NULL;
}

static bool cache_part(void *context, uint32_t number, const Part *part) {
    const Search *search = context;
    Character *character = search->character;
    Obstacle obstacle = obstacle_of(search, character->own, 0, number, part);
    if (!obstacle_meets(&obstacle, search->positions))
        return true;
    if (character->obstacle_count == MAX_CACHED_OBSTACLES)
        return false;
    character->obstacles[character->obstacle_count++] = obstacle;
    return true;
}

static bool cache_solid(void *context, Slot slot) {
    Search *search = context;
    const Shape *shape = enter_solid(search, slot);
    if (!shape)
        return true;
    if (shape_is_convex(shape))
        return cache_part(search, 0, &shape->convex);
    Box local = box_placed(search->space, pose_relative(search->pose, POSE_ORIGIN));
    return shape_visit_parts(shape, local, cache_part, search);
}

static uint32_t mask_of(const Character *character) {
    return world_profile(character->world, character->slot)->mask;
}

bool obstacles_gather(Character *character, Box positions) {
    Search search;
    search.character = character;
    search.positions = positions;
    search.space = covered_space(character, positions);
    character->obstacle_count = 0;
    bool fits = shape_is_convex(character->shape) &&
                broad_phase_query_box(character->world, search.space, mask_of(character),
                                      cache_solid, &search);
    character->cached = fits ? positions : BOX_NOWHERE;
    return fits;
}

static bool stream_pair(void *context, uint32_t own_number, const Part *own, uint32_t number,
                        const Part *part) {
    Search *search = context;
    RoundedBox own_box = {part_core_bounds(own, (Pose){.rot = search->character->pose.rot}),
                          own->radius};
    Obstacle obstacle = obstacle_of(search, own_box, own_number, number, part);
    search->scope.work_left -= OBSTACLE_WORK;
    if (obstacle_meets(&obstacle, search->positions))
        search->scope.until =
            real_min(search->scope.until, search->visit(search->context, &obstacle));
    return true;
}

static bool stream_solid(void *context, Slot slot) {
    Search *search = context;
    Character *character = search->character;
    const Shape *shape = enter_solid(search, slot);
    // Only what meets this box is sure to be offered, so only that may count as work.
    if (!shape || !box_meets(moves_swept_box(character->world, slot), search->space))
        return true;
    double angle = character->world->sprites.motion[character->slot].angle;
    Path own = path_straight(character->pose.pos, angle, search->shift);
    Path solid = solid_path(character, slot);
    search->scope.work_left -= SPRITE_WORK;
    shape_visit_swept_pairs(character->shape, &own, shape, &solid, search->margin, &search->scope,
                            stream_pair, search);
    return search->scope.work_left > 0;
}

void obstacles_stream(Character *character, Vec2 shift, double margin, ObstacleVisitor *visit,
                      void *context) {
    Search search = {.character = character,
                     .positions = positions_on_way(character, shift, margin),
                     .shift = shift,
                     .margin = margin + character->skin + character->tolerance,
                     .scope.work_left = character->work_left,
                     .visit = visit,
                     .context = context};
    search.space = covered_space(character, search.positions);
    if (character->work_left > 0)
        broad_phase_query_box(character->world, search.space, mask_of(character), stream_solid,
                              &search);
    character->work_left = search.scope.work_left;
}
