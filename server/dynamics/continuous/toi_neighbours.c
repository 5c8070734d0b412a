#include "dynamics/continuous/toi_neighbours.h"

#include "geometry/overlap/convex.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

// What a look at one neighbour costs besides its corners.
#define NEIGHBOUR_WORK 16
// Parts this near to the body are its neighbours. The index may offer others, and which ones
// depends on its shape, so they must have no effect.
#define NEIGHBOUR_SLOPS 2

typedef struct NeighbourSearch {
    const ToiScene *scene;
    void (*visit)(struct NeighbourSearch *search, PartContact neighbour, double distance);
    Pose neighbour_pose;
    double depth;
    Vec2 normal, face;
} NeighbourSearch;

static bool visit_neighbour_part(void *context, uint32_t number, const Part *part) {
    (void)number;
    NeighbourSearch *search = context;
    const ToiScene *scene = search->scene;
    PlacedPart body = scene->body;
    Separation apart = convex_gap(body.part, body.pose, part, search->neighbour_pose);
    if (apart.distance <= NEIGHBOUR_SLOPS * scene->slop) {
        *scene->work_left -= NEIGHBOUR_WORK + 2 * (part->count + body.part->count);
        search->visit(search, (PartContact){{part, search->neighbour_pose}, apart.normal},
                      apart.distance);
    }
    return true;
}

static bool visit_neighbour_sprite(void *context, Slot slot) {
    NeighbourSearch *search = context;
    const ToiScene *scene = search->scene;
    const World *world = scene->world;
    uint32_t ledge = world_flags(world, scene->b) & IS_LEDGE ? 0 : IS_LEDGE;
    if ((world_flags(world, slot) & (IS_DYNAMIC | IS_SENSOR | ledge)) ||
        !world_pair_meets(world, scene->a, slot))
        return true;
    search->neighbour_pose = moves_pose_at(world, slot, scene->fraction);
    return shape_visit_parts_near(world_shape(world, slot), scene->body.part,
                                  pose_relative(search->neighbour_pose, scene->body.pose),
                                  2 * NEIGHBOUR_SLOPS * scene->slop, visit_neighbour_part, search);
}

static void search_neighbours(NeighbourSearch *search) {
    const ToiScene *scene = search->scene;
    World *world = scene->world;
    if (world_flags(world, scene->b) & IS_DYNAMIC)
        return;
    Box box = box_placed(world_shape(world, scene->a)->bounds, scene->body.pose);
    broad_phase_query_box(world, box_grow(box, 2 * NEIGHBOUR_SLOPS * scene->slop),
                          world_profile(world, scene->a)->mask, visit_neighbour_sprite, search);
}

static void measure_sinking(NeighbourSearch *search, PartContact neighbour, double distance) {
    if (-distance > search->depth &&
        internal_edge_hides(neighbour, search->scene->met, search->scene->slop))
        search->depth = -distance;
}

double toi_depth_in_neighbours(const ToiScene *scene) {
    NeighbourSearch search = {.scene = scene, .visit = measure_sinking};
    search_neighbours(&search);
    return search.depth;
}

static void look_for_face(NeighbourSearch *search, PartContact neighbour, double distance) {
    (void)distance;
    const ToiScene *scene = search->scene;
    Vec2 face;
    if (!internal_edge_tilts(scene->body, neighbour, (PartContact){scene->met, search->normal},
                             scene->slop, &face))
        return;
    // Neighbours come in no fixed order, so the choice between two faces must not follow it.
    if (vec_is_zero(search->face) || face.x < search->face.x ||
        (face.x == search->face.x && face.y < search->face.y))
        search->face = face;
}

bool toi_is_on_internal_edge(const ToiScene *scene, Vec2 *normal) {
    NeighbourSearch search = {.scene = scene, .visit = look_for_face, .normal = *normal};
    search_neighbours(&search);
    if (vec_is_zero(search.face))
        return false;
    *normal = rot_apply(scene->met.pose.rot, search.face);
    return true;
}
