#include "dynamics/velocity.h"

#include "base/limits.h"
#include "world/records.h"

// A speed below this many sizes a second is none. Left to fade, it would end as a slow denormal.
#define STILL_SIZES_PER_S 0x1p-40

// A walker's vel may hold the fall that keeps it on its ground, which must not crush that ground.
static Vec2 walker_velocity(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    Vec2 vel = sprites->motion[slot].vel;
    if (sprites->status[slot].ground == 0)
        return vel;
    Vec2 up = vec_unit(sprites->traits[slot].walker.up);
    return vec_add_scaled(vel, up, -real_min(vec_dot(vel, up), 0));
}

Velocity velocity_of(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    uint32_t flags = world_flags(world, slot);
    Velocity velocity = {sprites->motion[slot].vel, sprites->motion[slot].spin};
    if (flags & IS_DYNAMIC)
        return velocity;
    if (!(flags & IS_MOVING))
        return (Velocity){{0, 0}, 0};
    const Move *move = &world->moves.all.items[sprites->move[slot]];
    double rate = world->settings.rate;
    if (flags & IS_WALKER)
        velocity.linear = walker_velocity(world, slot);
    if (flags & MARK_TO)
        velocity.linear =
            vec_scale(vec_sub(sprites_orders(sprites, slot)->to, move->pose.pos), rate);
    if (flags & MARK_TO_ANGLE)
        velocity.spin = (sprites->motion[slot].angle - move->motion.angle) * rate;
    return velocity;
}

static inline double tidy_speed(double speed, double least) {
    // Anything that is not a number fails the comparison too.
    return fabs(speed) > least ? (float)real_clamp(speed, -LIMIT_COORDINATE, LIMIT_COORDINATE) : 0;
}

void velocity_set(World *world, Slot slot, Velocity velocity) {
    Sprites *sprites = &world->sprites;
    if (world_flags(world, slot) & HAS_MAX_SPEED) {
        double speed = vec_length(velocity.linear);
        if (speed > sprites->traits[slot].max_speed)
            velocity.linear = vec_scale(velocity.linear, sprites->traits[slot].max_speed / speed);
    }
    double least = STILL_SIZES_PER_S * sprites->matter[slot].size;
    sprites->motion[slot].vel =
        (Vec2){tidy_speed(velocity.linear.x, least), tidy_speed(velocity.linear.y, least)};
    sprites->motion[slot].spin = tidy_speed(velocity.spin, STILL_SIZES_PER_S);
}
