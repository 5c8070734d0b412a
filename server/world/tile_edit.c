// An ordinary change of shape marks the sprite, which wakes all that touches it. Here the marks go
// on the map's neighbours instead, so undo, snapshots and the tick need nothing new:
//
// - A sprite beside a cell that became solid or empty is woken.
// - A sprite near a rectangle that was split or merged only has its manifolds found again. It is
//   marked as reshaped but not woken, which keeps its impulses (see contact_refresh.c).
#include "world/tile_edit.h"

#include "geometry/shapes/part.h"
#include "geometry/shapes/tiles/tile_grid.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/state.h"
#include "world/store/edit.h"
#include "world/store/read.h"

typedef struct Neighbours {
    World *world;
    Slot map;
    SolidChanges changes;
    Box affected;     // around the rectangles that changed, in the map's frame
    KeyedArray marks; // for each, a slot and its marks
} Neighbours;

static bool widen_box(void *box, uint32_t number, const Part *part) {
    (void)number;
    *(Box *)box = box_union(*(Box *)box, part_bounds(part, POSE_ORIGIN));
    return true;
}

// A rectangle can change only if it holds a changed cell, or borders on one.
static Box affected_box(const Shape *before, const Shape *after, CellBox cells) {
    Vec2 size = after->def.size;
    Box changed = {{(cells.left - 0.5) * size.x, (cells.top - 0.5) * size.y},
                   {(cells.right + 0.5) * size.x, (cells.bottom + 0.5) * size.y}};
    Box affected = changed;
    shape_visit_parts(before, changed, widen_box, &affected);
    shape_visit_parts(after, changed, widen_box, &affected);
    return affected;
}

static bool note_if_near(void *context, Slot slot) {
    Neighbours *near = context;
    const World *world = near->world;
    uint32_t flags = world_flags(world, slot);
    if (!(flags & (IS_DYNAMIC | IS_WALKER)) || !world_pair_meets(world, near->map, slot))
        return true;
    const Shape *shape = world_shape(world, slot);
    Pose map_pose = world_pose(world, near->map);
    Pose pose = world_pose(world, slot);
    // Enough to cover its manifolds. Marks are state, so the first test passes only sprites that
    // the broad phase is sure to offer, however it has padded them.
    double margin = flags & IS_DYNAMIC ? 0.995 * pair_padding(world, near->map, slot) : 0;
    Box box = box_grow(shape_placed_bounds(shape, pose_relative(map_pose, pose)), margin);
    if (!box_meets(box_grow(shape_placed_bounds(shape, pose), margin),
                   box_placed(near->affected, map_pose)) ||
        !box_meets(box, near->affected))
        return true;
    bool wakes = solid_changes_meet(&near->changes,
                                    tile_cells_met(&world_shape(world, near->map)->def, box));
    // A walker has no manifolds with the map.
    return (!wakes && !(flags & IS_DYNAMIC)) ||
           array_push(world->heap, &near->marks,
                      (Keyed){.value = slot, MARK_RESHAPED | (wakes ? MARK_WAKE : 0)});
}

// A body that was teleported since the last tick still has the manifolds of where it was.
static bool note_teleported(Neighbours *near) {
    const World *world = near->world;
    const SlotList *edited = &world->sprites.edited;
    for (uint32_t i = 0; i < edited->count; i++)
        if ((world_flags(world, edited->slots[i]) &
             (IS_DYNAMIC | MARK_TELEPORTED | MARK_RESHAPED)) == (IS_DYNAMIC | MARK_TELEPORTED) &&
            !array_push(world->heap, &near->marks,
                        (Keyed){.value = edited->slots[i], MARK_RESHAPED}))
            return false;
    return true;
}

static bool find_neighbours(Neighbours *near, const Shape *before, const Shape *after) {
    World *world = near->world;
    bool found = true;
    for (uint32_t at = 0;
         found && tile_chunks_next_solid_changes(shape_tile_chunks(before),
                                                 shape_tile_chunks(after), &at, &near->changes);) {
        near->affected = affected_box(before, after, near->changes.bounds);
        found =
            broad_phase_query_box(world, box_placed(near->affected, world_pose(world, near->map)),
                                  world_profile(world, near->map)->mask, note_if_near, near);
    }
    return found && note_teleported(near);
}

// Whether the map's manifolds can be stale anywhere, and not only near the edit. A first edit
// renumbers its parts, and its size is what tolerances follow from.
static bool changes_everywhere(const World *world, Slot map, const Shape *edited) {
    const Shape *before = world_shape(world, map);
    return !shape_is_edited(before) || box_extent(before->bounds) != box_extent(edited->bounds) ||
           (world_flags(world, map) & MARK_TELEPORTED);
}

bool world_put_tiles(World *world, Slot map, Shape *edited, Error *error) {
    Sprite sprite = world_sprite(world, map);
    const Shape *before = sprite.traits.shape;
    sprite.traits.shape = edited;
    // Its centre of mass moves, so for a body this is an ordinary change of shape.
    if (sprite.traits.type == SPRITE_DYNAMIC || sprite.traits.walks)
        return world_put(world, &sprite, error);
    Neighbours near = {.world = world, .map = map};
    bool put = find_neighbours(&near, before, edited) || error_out_of_memory(error);
    for (size_t i = 0; put && i < near.marks.count; i++) {
        Keyed mark = near.marks.items[i];
        if (~world_flags(world, mark.value) & mark.extra) {
            Sprite neighbour = world_sprite(world, mark.value);
            put = world_put_with_marks(world, &neighbour, mark.extra, error);
        }
    }
    array_free(&near.marks);
    return put &&
           world_put_with_marks(world, &sprite,
                                changes_everywhere(world, map, edited) ? MARK_RESHAPED : 0, error);
}
