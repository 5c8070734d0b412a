// What follows from a sprite's own values, with no world around it.
#include "base/limits.h"
#include "geometry/trig.h"
#include "world/store/sprites.h"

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

static Vec2 vec_in_range(Vec2 v) {
    return (Vec2){real_clamp(v.x, -LIMIT_COORDINATE, LIMIT_COORDINATE),
                  real_clamp(v.y, -LIMIT_COORDINATE, LIMIT_COORDINATE)};
}

static double moment_of(const Sprite *sprite, Vec2 push, const Vec2 *point) {
    if (!point)
        return 0;
    Vec2 centre = rot_apply(rot_of(sprite->angle), sprite->traits.shape->centre);
    return vec_cross(vec_sub(vec_sub(*point, sprite->pos), centre), push);
}

void sprite_add_impulse(Sprite *sprite, Vec2 impulse, const Vec2 *point) {
    const Traits *traits = &sprite->traits;
    double mass = traits->density * traits->shape->area;
    sprite->vel = vec_in_range(vec_add(sprite->vel, (Vec2){impulse.x / mass, impulse.y / mass}));
    if (traits->fixed_angle)
        return;
    double spin =
        sprite->spin + moment_of(sprite, impulse, point) / (mass * traits->shape->gyration);
    sprite->spin = real_clamp(spin, -LIMIT_COORDINATE, LIMIT_COORDINATE);
}

void sprite_add_force(Sprite *sprite, Vec2 force, const Vec2 *point) {
    sprite->pending.force = vec_add(sprite->pending.force, force);
    sprite->pending.torque += moment_of(sprite, force, point);
}

static double turn_radius_of(const Shape *shape, Vec2 pivot) {
    if (shape->convex.count == 1)
        return vec_length(vec_sub(shape->convex.points[0], pivot));
    Vec2 corner = {real_max(shape->bounds.max.x - pivot.x, pivot.x - shape->bounds.min.x),
                   real_max(shape->bounds.max.y - pivot.y, pivot.y - shape->bounds.min.y)};
    return real_min(vec_length(corner), shape->reach + vec_length(pivot));
}

// Slivers can be lighter than a float can hold the inverse of.
static float inverse_of(double value) {
    return (float)real_min(1 / value, 0x1p100);
}

MassData traits_mass_data(const Traits *traits) {
    const Shape *shape = traits->shape;
    Vec2 span = vec_sub(shape->bounds.max, shape->bounds.min);
    double extent = real_max(span.x, span.y);
    MassData mass_data = {.size = (float)extent,
                          .half_thickness = (float)(shape->thickness / 2),
                          .root_friction = (float)sqrt(traits->friction),
                          .restitution = (float)traits->restitution};
    if (traits->type == SPRITE_DYNAMIC) {
        double mass = traits->density * shape->area;
        mass_data.pivot = shape->centre;
        mass_data.inverse_mass = inverse_of(mass);
        mass_data.inverse_moment = traits->fixed_angle ? 0 : inverse_of(mass * shape->gyration);
        // A needle, or a body with a bare line in it, still needs tolerances that can be met.
        mass_data.size = (float)real_max(shape->thickness, extent / 64);
    }
    mass_data.turn_radius = (float)turn_radius_of(shape, mass_data.pivot);
    return mass_data;
}
