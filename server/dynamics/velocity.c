#include "dynamics/velocity.h"

// A walker's vel may hold the fall that keeps it on its ground, which must not crush that ground.
static Vec2 walker_velocity(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    Vec2 vel = sprites->motion[slot].vel;
    if (sprites->status[slot].ground == 0)
        return vel;
    Vec2 up = vec_unit(world_profile(world, slot)->walker.up);
    return vec_add_scaled(vel, up, -real_min(vec_dot(vel, up), 0));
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
        velocity.linear = walker_velocity(world, slot);
    if (flags & MARK_TO)
        velocity.linear =
            vec_scale(vec_sub(sprites_pending_input(sprites, slot)->to, move->pose.pos), rate);
    velocity.linear = world_cap_kinematic(world, slot, velocity.linear, 1);
    if (flags & MARK_TO_ANGLE)
        velocity.spin = (sprites->motion[slot].angle - move->motion.angle) * rate;
    return velocity;
}
