#include "world/broad_phase/broad_phase_query.h"

#include "world/broad_phase/broad_phase.h"
#include "world/state.h"

void broad_phase_prepare_search(World *world) {
    broad_phase_update_edited(world);
    tree_optimize(world->heap, &world->broad_phase.static_tree, world->sprites.proxy);
    tree_optimize(world->heap, &world->broad_phase.moving_tree, world->sprites.proxy);
}

static void begin_search(World *world) {
    if (world->broad_phase.searches_under_way++ == 0)
        broad_phase_prepare_search(world);
}

static bool search(World *world, TreeEntry probe, bool mutual, bool with_statics,
                   BroadPhaseVisitor *visit, void *context) {
    __auto_type kernel = KERNEL_FOR(world->backend, tree_search);
    begin_search(world);
    bool finished =
        kernel(&world->broad_phase.moving_tree, &probe, mutual, visit, context) &&
        (!with_statics || kernel(&world->broad_phase.static_tree, &probe, mutual, visit, context));
    world->broad_phase.searches_under_way--;
    return finished;
}

typedef struct GroupFilter {
    const World *world;
    Slot slot;
    BroadPhaseVisitor *visit;
    void *context;
} GroupFilter;

static bool visit_outside_group(void *context, Slot other) {
    const GroupFilter *filter = context;
    return pair_shares_group(filter->world, filter->slot, other) ||
           filter->visit(filter->context, other);
}

// The trees filter by layer alone, so only a sprite that has a group pays for testing it.
bool broad_phase_visit_partners(World *world, Slot slot, BroadPhaseVisitor *visit, void *context) {
    bool with_statics = !(world_flags(world, slot) & IS_STATIC);
    GroupFilter filter = {world, slot, visit, context};
    bool has_group = world_profile(world, slot)->group != 0;
    return search(world, proxy_entry(world, slot), true, with_statics,
                  has_group ? visit_outside_group : visit, has_group ? &filter : context);
}

bool broad_phase_query_box(World *world, Box box, uint32_t mask, BroadPhaseVisitor *visit,
                           void *context) {
    return search(world, (TreeEntry){bounds_of(box), 0, mask}, false, true, visit, context);
}

void broad_phase_cast(World *world, Box box, Vec2 shift, uint32_t mask,
                      BroadPhaseCastVisitor *visit, void *context) {
    __auto_type kernel = KERNEL_FOR(world->backend, tree_cast);
    const Sprites *sprites = &world->sprites;
    TreeCast cast = tree_cast_of(box, shift, mask);
    cast.columns[0] = (TreeColumn){sprites->header, sizeof(SpriteHeader)};
    cast.columns[1] = (TreeColumn){sprites->pose, sizeof(Pose)};
    cast.columns[2] = (TreeColumn){sprites->traits_ref, sizeof(TraitsRef)};
    begin_search(world);
    double limit = kernel(&world->broad_phase.static_tree, &cast, 1, visit, context);
    kernel(&world->broad_phase.moving_tree, &cast, limit, visit, context);
    world->broad_phase.searches_under_way--;
}
