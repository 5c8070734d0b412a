#include "dynamics/bodies/bodies.h"

#include "world/internal.h"

ShapeDef body_shape(uint32_t number) {
    static const Vec2 ends[] = {{-0.3, 0}, {0.3, 0}};
    static const Vec2 elbow[] = {{-0.4, -0.4}, {0.4, -0.4}, {0.4, 0},
                                 {0, 0},       {0, 0.4},    {-0.4, 0.4}};
    static const Vec2 triangle[] = {{-0.4, -0.3}, {0.5, 0}, {-0.4, 0.3}};
    const ShapeDef shapes[BODY_SHAPES] = {ball(0.5),
                                          box(0.8, 0.8),
                                          capsule(ends, 0.25),
                                          shape_through(SHAPE_POLYGON, elbow),
                                          shape_through(SHAPE_POLYGON, triangle),
                                          box(1, 0.02)};
    return shapes[number];
}

Lab *open_plain_lab(bool sleep) {
    since_rules(2);
    return lab_open((Setting){.rate = 60, .unit = 1, .backend = backend_fastest()}, sleep);
}

static const MassData *mass_data_of(const Lab *lab, uint32_t id) {
    return &lab->world->sprites.mass_data[world_find(lab->world, id)];
}

Vec2 centre_of_mass(const Lab *lab, uint32_t id) {
    return lab_point(lab, id, mass_data_of(lab, id)->pivot);
}

Totals totals_of(const Lab *lab, uint32_t count) {
    Totals totals = {0};
    for (uint32_t id = 1; id <= count; id++) {
        Thing body = lab_get(lab, id);
        Vec2 centre = centre_of_mass(lab, id);
        Vec2 momentum = vec_scale(body.vel, 1.0 / mass_data_of(lab, id)->inverse_mass);
        double turning = body.spin / mass_data_of(lab, id)->inverse_moment;
        totals.momentum = vec_add(totals.momentum, momentum);
        totals.angular_momentum += vec_cross(centre, momentum) + turning;
        totals.energy += (vec_dot(momentum, body.vel) + turning * body.spin) / 2;
        totals.momentum_scale += vec_length(momentum);
        totals.angular_scale += vec_length(centre) * vec_length(momentum) + fabs(turning);
    }
    return totals;
}
