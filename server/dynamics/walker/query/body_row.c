// Each body is tried a little way ahead, to see what it runs into. The broad phase offers sprites
// in no particular order, and neither the row nor the work that it takes depends on that.
#include "dynamics/walker/query/body_row.h"

#include "geometry/overlap/overlap.h"
#include "world/internal.h"

// A body is in the way, and not just grazed, if it faces the push with more than this cosine.
#define BODY_COSINE 0.9
// The same for a solid that holds the row.
#define WALL_COSINE 0.5
#define AHEAD_MARGINS 2
#define ROW_WORK (SEARCH_WORK / 1024)

typedef struct RowSearch {
    const World *world;
    Vec2 direction;
    BodyRow row;
    int64_t work_left;

    Slot body; // the one that is tried ahead
    Pose ahead;
    Box bounds;
} RowSearch;

static bool join_row(BodyRow *row, Slot slot) {
    for (uint32_t i = 0; i < row->count; i++)
        if (row->slots[i] == slot)
            return true;
    if (row->count == MAX_ROW)
        return false;
    row->slots[row->count++] = slot;
    return true;
}

// Returns false if the row is not free.
static bool note_neighbour(void *context, Slot other) {
    RowSearch *search = context;
    const World *world = search->world;
    uint32_t flags = world_flags(world, other);
    const Shape *shape = world_shape(world, other);
    Pose pose = world_pose(world, other);
    if (other == search->body || (flags & IS_SENSOR) ||
        !box_meets(search->bounds, box_placed(shape->bounds, pose)) ||
        !world_pair_meets(world, search->body, other))
        return true;
    Overlap overlap;
    bool meets = shapes_overlap_within(world_shape(world, search->body), search->ahead, shape, pose,
                                       &search->work_left, &overlap);
    if (search->work_left <= 0)
        return false;
    double facing = meets ? -vec_dot(overlap.normal, search->direction) : 0;
    if ((flags & (IS_DYNAMIC | HAS_JOINTS | IS_LEDGE)) != IS_DYNAMIC)
        return facing <= WALL_COSINE;
    return facing <= BODY_COSINE || join_row(&search->row, other);
}

static void sort_followers(const World *world, BodyRow *row) {
    for (uint32_t i = 2; i < row->count; i++)
        for (Slot *slot = row->slots + i;
             slot > row->slots + 1 && world_id(world, slot[0]) < world_id(world, slot[-1]); slot--)
            SWAP(slot[0], slot[-1]);
}

BodyRow body_row_find(World *world, Slot first, Vec2 direction) {
    const BodyRow alone = {{first}, 1};
    if (world_flags(world, first) & HAS_JOINTS)
        return alone;
    RowSearch search = {world, direction, alone, .work_left = ROW_WORK};
    for (uint32_t i = 0; i < search.row.count; i++) {
        Slot body = search.body = search.row.slots[i];
        double reach = AHEAD_MARGINS * MARGIN_SHARE * world->sprites.mass_data[body].size;
        search.ahead = world_pose(world, body);
        search.ahead.pos = vec_add_scaled(search.ahead.pos, direction, reach);
        search.bounds = box_placed(world_shape(world, body)->bounds, search.ahead);
        if (!broad_phase_query_box(world, search.bounds, world_profile(world, body)->mask,
                                   note_neighbour, &search))
            return alone;
    }
    sort_followers(world, &search.row);
    return search.row;
}
