#include "dynamics/walker/touches.h"

#include "geometry/overlap/overlap.h"
#include "geometry/shapes/part.h"
#include "world/internal.h"

static bool is_aligned(const Shape *shape, Pose pose) {
    return shape_is_convex(shape) && part_is_aligned(&shape->convex, pose.rot);
}

bool walker_rests_against(const World *world, Slot walker, Slot other) {
    const Shape *shapes[] = {world_shape(world, walker), world_shape(world, other)};
    const Pose poses[] = {world->sprites.pose[walker], world->sprites.pose[other]};
    double range = CONTACT_TOLERANCES * character_tolerance(shapes[0], poses[0].pos);
    if (!is_aligned(shapes[0], poses[0]) || !is_aligned(shapes[1], poses[1]))
        return shapes_touch(shapes[0], poses[0], shapes[1], poses[1], range, &(Overlap){0});
    Box own = part_core_bounds(&shapes[0]->convex, poses[0]);
    Box solid = part_core_bounds(&shapes[1]->convex, poses[1]);
    RoundedBox difference = {{vec_sub(solid.min, own.max), vec_sub(solid.max, own.min)},
                             shapes[0]->convex.radius + shapes[1]->convex.radius};
    return rounded_box_gap(difference).distance <= range;
}

bool touches_add(const Character *character, bool is_last) {
    World *world = character->world;
    if (world_move(world, character->slot)->escaped)
        return true;
    for (uint32_t i = 0; i < character->hit_count; i++) {
        const CharacterHit *hit = &character->hits[i];
        uint32_t other = world_flags(world, hit->first.slot);
        uint32_t flags = world_flags(world, character->slot) | other;
        Touch touch = {.a = character->slot,
                       .b = hit->first.slot,
                       .hit = hit->first.hit,
                       .has_toi = flags & IS_SWEPT,
                       .has_impulse = pair_is_solid(flags),
                       .lasting = is_last && !(other & (IS_WALKER | IS_DYNAMIC)) &&
                                  character_is_at_hit(character, hit)};
        if (!contacts_add_touch(world, touch))
            return false;
    }
    return true;
}
