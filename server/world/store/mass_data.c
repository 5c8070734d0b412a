#include "world/store/mass_data.h"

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

static uint16_t hull_side(const Shape *shape, double low, double high, double centre) {
    double side = real_max(centre - low, high - centre) / shape->reach;
    return (uint16_t)(real_min(side, 2) / HULL_UNIT + 2);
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
        ShapeMass body = traits_mass(traits);
        mass_data.pivot = body.centre;
        mass_data.inverse_mass = inverse_of(body.mass);
        mass_data.inverse_moment = traits->fixed_angle ? 0 : inverse_of(body.mass * body.gyration);
        // A needle, or a body with a bare line in it, still needs tolerances that can be met.
        mass_data.size = (float)real_max(shape->thickness, extent / 64);
    }
    mass_data.turn_radius = (float)turn_radius_of(shape, mass_data.pivot);
    mass_data.hull[0] =
        hull_side(shape, shape->bounds.min.x, shape->bounds.max.x, mass_data.pivot.x);
    mass_data.hull[1] =
        hull_side(shape, shape->bounds.min.y, shape->bounds.max.y, mass_data.pivot.y);
    return mass_data;
}
