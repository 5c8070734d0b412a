#include "dynamics/walker/walker.h"

#include "dynamics/rules1/walker/slide_walk.h"
#include "dynamics/walker/body_push.h"
#include "dynamics/walker/motion/depenetrate.h"
#include "dynamics/walker/motion/slide.h"
#include "dynamics/walker/riders.h"
#include "dynamics/walker/speed_limit.h"
#include "dynamics/walker/touches.h"

// The default step and snap, as a share of the walker's height.
#define STEP_SHARE 0.25

Walker walker_default(const Shape *shape, Vec2 up) {
    Box upright = shape_bounds_along(shape, vec_unit(up));
    double step = STEP_SHARE * (upright.max.x - upright.min.x);
    return (Walker){.up = up, .max_slope = PI / 4, .step = step, .snap = step};
}

static bool spend_allowance(World *world, Slot slot, Vec2 *by, Error *error) {
    if (!speed_limit_applies(world, slot))
        return true;
    Sprite sprite = world_sprite(world, slot);
    *by = speed_limit_move(world, slot, *by, &sprite.pending.walked);
    return world_put(world, &sprite, error);
}

static void describe(const Character *character, const Ground *ground, Walk *walk) {
    const World *world = character->world;
    *walk = (Walk){.pos = character->pose.pos, .ground = character->ground};
    for (; walk->hit_count < character->hit_count; walk->hit_count++) {
        WalkHit *hit = &walk->hits[walk->hit_count];
        *hit = character->hits[walk->hit_count].first;
        hit->lasting = walker_rests_against(world, character->slot, hit->slot);
    }
    if (walk->ground == NO_SLOT)
        return;
    Vec2 point = cast_hit_report(character, &ground->hit, 1).point;
    walk->ground_normal = ground->normal;
    walk->ground_vel = vec_add(ground_velocity(world, walk->ground, point),
                               ground_surface_velocity(world, walk->ground, ground->normal));
}

static bool walk_by_sweeps(World *world, Slot slot, WalkOrder order, Walk *walk, Error *error) {
    if (!spend_allowance(world, slot, &order.by, error))
        return false;
    Riders riders = {0};
    Vec2 up = vec_unit(world_profile(world, slot)->walker.up);
    bool done = riders_find(&riders, world, slot, vec_rejection(order.by, up));
    if (done) {
        Character character;
        Ground ground;
        character_load(&character, world, slot);
        Slot base = character.ground;
        character_depenetrate(&character);
        character_walk(&character, order.by, order.drop, &ground);
        bodies_push(&character, base);
        character_store(&character);
        describe(&character, &ground, walk);
        done = !character.out_of_memory && riders_carry(&riders, world);
    }
    array_free(&riders);
    return done || error_out_of_memory(error);
}

bool walker_walk(World *world, Slot slot, WalkOrder order, Walk *walk, Error *error) {
    if (world->settings.rules->swept_walkers)
        return walk_by_sweeps(world, slot, order, walk, error);
    *walk = slide_walk(world, slot, (SlideOrder){.by = order.by, .drop = order.drop});
    Sprite sprite = world_sprite(world, slot);
    sprite.pos = walk->pos;
    sprite.ground = walk->ground == NO_SLOT ? 0 : world_id(world, walk->ground);
    return !position_is_in_range(walk->pos) || world_put(world, &sprite, error);
}

static bool is_swept_walker(const World *world, Slot slot) {
    return world->settings.rules->swept_walkers && (world_flags(world, slot) & IS_WALKER);
}

static bool store(Character *character, Error *error) {
    character_store(character);
    return !character->out_of_memory || error_out_of_memory(error);
}

bool walker_after_change(World *world, Slot slot, const Sprite *old, Error *error) {
    if (!is_swept_walker(world, slot) || !old->traits.walks || (old->marks & MARK_NEW))
        return true;
    Character character;
    character_load(&character, world, slot);
    Vec2 old_centre = pose_apply(pose_of(old->pos, old->angle), old->traits.shape->centre);
    Box bounds = box_placed(character.shape->bounds, character.pose);
    // A walker that no longer covers where it was has been put somewhere else, and starts afresh.
    if (!box_meets(bounds, (Box){old_centre, old_centre}))
        character.crushed = false;
    else if (!character.crushed && !shapes_equal(old->traits.shape, character.shape))
        character_keep_side(&character, old_centre);
    return store(&character, error);
}

bool walker_find_ground(World *world, uint32_t id, Error *error) {
    Slot slot = world->sprites.walker_count > 0 ? world_find(world, id) : NO_SLOT;
    if (slot == NO_SLOT || !is_swept_walker(world, slot) || world->sprites.status[slot].ground != 0)
        return true;
    Character character;
    Ground ground;
    character_load(&character, world, slot);
    if (vec_is_zero(character.up) || !ground_find(&character, &ground))
        return true;
    character.ground = ground.hit.obstacle.slot;
    return store(&character, error);
}
