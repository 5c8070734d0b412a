#include "dynamics/rules1/walker/slide_tick.h"

#include "dynamics/rules1/walker/slide_walk.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

static Vec2 carry_of(const World *world, Slot slot) {
    Slot ground = world_find(world, world->sprites.status[slot].ground);
    if (ground == NO_SLOT || !(world_flags(world, ground) & IS_MOVING))
        return (Vec2){0, 0};
    Pose before = world_pose_before(world, ground);
    Pose now = world_pose(world, ground);
    Vec2 arm = vec_sub(world_pose(world, slot).pos, before.pos);
    Vec2 local = rot_undo(before.rot, arm);
    return vec_add(vec_sub(now.pos, before.pos),
                   vec_sub(rot_apply(now.rot, local), rot_apply(before.rot, local)));
}

static SlideOrder order_of(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    if (world_flags(world, slot) & MARK_TO)
        return (SlideOrder){
            .by = vec_sub(sprites_pending_input(sprites, slot)->to, sprites->pose[slot].pos),
            .in_tick = true};
    Vec2 vel = sprites->motion[slot].vel;
    double rate = world->settings.rate;
    return (SlideOrder){
        .carry = carry_of(world, slot), .by = {vel.x / rate, vel.y / rate}, .in_tick = true};
}

static bool walk_in_tick(World *world, Move *move) {
    Sprites *sprites = &world->sprites;
    Slot slot = move->slot;
    Walk walk = slide_walk(world, slot, order_of(world, slot));
    moves_place(world, move, walk.pos, sprites->pose[slot].rot, sprites->motion[slot].angle);
    broad_phase_update_proxy(world, slot);
    if (move->escaped)
        return true;
    sprites->status[slot].ground = walk.ground == NO_SLOT ? 0 : world_id(world, walk.ground);
    for (const WalkHit *hit = walk.hits; hit < walk.hits + walk.hit_count; hit++) {
        uint32_t flags = world_flags(world, slot) | world_flags(world, hit->slot);
        Touch touch = {.a = slot,
                       .b = hit->slot,
                       .hit = hit->hit,
                       .has_toi = flags & IS_SWEPT,
                       .has_impulse = pair_is_solid(flags),
                       .lasting = hit->lasting};
        if (!contacts_add_touch(world, touch))
            return false;
    }
    return true;
}

bool slide_tick(World *world) {
    KeyedArray order = {0};
    if (!arena_array(world->heap, &world->arena, order.items, world->sprites.walker_count))
        return false;
    for (uint32_t i = 0; i < world->moves.all.count; i++) {
        Slot slot = world->moves.all.items[i].slot;
        if (world_flags(world, slot) & IS_WALKER)
            order.items[order.count++] = (Keyed){world_id(world, slot), i, 0};
    }
    if (!world_sort(world, &order))
        return false;
    for (size_t i = 0; i < order.count; i++)
        if (!walk_in_tick(world, &world->moves.all.items[order.items[i].value]))
            return false;
    return true;
}
