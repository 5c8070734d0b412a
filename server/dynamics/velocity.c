#include "dynamics/velocity.h"

#include "geometry/overlap/convex.h"

Vec2 velocity_off_ground(const World *world, Slot slot, Vec2 vel) {
    if (world->sprites.status[slot].ground == 0)
        return vel;
    Vec2 up = vec_unit(world_profile(world, slot)->walker.up);
    return vec_add_scaled(vel, up, -real_min(vec_dot(vel, up), 0));
}

// How the walker has really moved, except into dynamic sprites: see walker/body_push.h.
static Vec2 swept_walker_velocity(const World *world, const Move *move) {
    if (!world->moves.withheld || move->escaped)
        return (Vec2){0, 0};
    Vec2 shift = vec_sub(world->sprites.pose[move->slot].pos, move->pose.pos);
    Vec2 withheld = world->moves.withheld[world->sprites.move[move->slot]];
    shift = vec_sub(shift, withheld);
    // Settling on its ground within the tolerance is no motion, which would keep that ground awake.
    bool moves =
        fabs(shift.x) + fabs(shift.y) > TOUCH_SHARE * world->sprites.mass_data[move->slot].size;
    return vec_scale(shift, moves ? world->settings.rate : 0);
}

Velocity velocity_of(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    uint32_t flags = world_flags(world, slot);
    Velocity velocity = {sprites->motion[slot].vel, sprites->motion[slot].spin};
    if (flags & IS_DYNAMIC)
        return velocity;
    const Move *move = world_move(world, slot);
    if (!move)
        return (Velocity){{0, 0}, 0};
    double rate = world->settings.rate;
    if (flags & IS_WALKER)
        velocity.linear = velocity_off_ground(world, slot, velocity.linear);
    if (flags & MARK_TO)
        velocity.linear =
            vec_scale(vec_sub(sprites_pending_input(sprites, slot)->to, move->pose.pos), rate);
    velocity.linear = world_cap_kinematic(world, slot, velocity.linear, 1);
    if ((flags & IS_WALKER) && world->settings.rules->swept_walkers)
        velocity.linear = swept_walker_velocity(world, move);
    if (flags & MARK_TO_ANGLE)
        velocity.spin = (sprites->motion[slot].angle - move->motion.angle) * rate;
    return velocity;
}

void velocities_cap_edited(World *world) {
    const uint32_t wanted = IS_DYNAMIC | IS_MOVING | HAS_MAX_SPEED | MARK_WAKE;
    const SlotList *edited = &world->sprites.edited;
    for (const Slot *slot = edited->slots; slot < edited->slots + edited->count; slot++)
        if ((world_flags(world, *slot) & wanted) == wanted)
            velocity_set(world, *slot, velocity_of(world, *slot));
}
