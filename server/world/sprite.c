// What follows from a sprite's own values, with no world around it.
#include "world/sprite.h"

#include "base/limits.h"
#include "geometry/trig.h"

Sprite sprite_default(uint32_t id) {
    return (Sprite){.id = id,
                    .traits = {.type = SPRITE_KINEMATIC,
                               .layer = 1,
                               .mask = UINT32_MAX,
                               .density = 1,
                               .friction = 0.6,
                               .gravity_scale = 1,
                               .max_speed = INFINITY}};
}

bool traits_adapt_shape(Heap *heap, Traits *traits, const Rules *rules) {
    Error error;
    traits->shape = traits->shape->needs_welding && rules->welds_polygons
                        ? shape_welded(heap, traits->shape, &error)
                        : shape_retain(traits->shape);
    return traits->shape;
}

static Vec2 vec_in_range(Vec2 v) {
    return (Vec2){real_clamp(v.x, -LIMIT_COORDINATE, LIMIT_COORDINATE),
                  real_clamp(v.y, -LIMIT_COORDINATE, LIMIT_COORDINATE)};
}

static double moment_of(const Sprite *sprite, Vec2 push, const Vec2 *point) {
    if (!point)
        return 0;
    Vec2 centre = rot_apply(rot_of(sprite->angle), traits_mass(&sprite->traits).centre);
    return vec_cross(vec_sub(vec_sub(*point, sprite->pos), centre), push);
}

void sprite_add_impulse(Sprite *sprite, Vec2 impulse, const Vec2 *point) {
    const Traits *traits = &sprite->traits;
    double mass = traits_mass(traits).mass;
    sprite->vel = vec_in_range(vec_add(sprite->vel, (Vec2){impulse.x / mass, impulse.y / mass}));
    if (traits->fixed_angle)
        return;
    double spin =
        sprite->spin + moment_of(sprite, impulse, point) / (mass * traits_mass(traits).gyration);
    sprite->spin = real_clamp(spin, -LIMIT_COORDINATE, LIMIT_COORDINATE);
}

void sprite_add_force(Sprite *sprite, Vec2 force, const Vec2 *point) {
    sprite->pending.force = vec_add(sprite->pending.force, force);
    sprite->pending.torque += moment_of(sprite, force, point);
}
