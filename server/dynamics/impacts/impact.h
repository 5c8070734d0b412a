// An impact is an impulse that changes two velocities at once, at one or two points with a common
// normal.
#pragma once

#include "world/contacts/contacts.h"
#include "world/state.h"

typedef struct ImpactPoint {
    Vec2 arm_a, arm_b; // from each centre of mass
    double rebound;    // the speed at which they are to part
    double impulse;
    uint32_t number; // in its manifold, if it has one
} ImpactPoint;

typedef struct Impact {
    Slot a, b;
    uint32_t part_a, part_b;
    Vec2 normal; // from a towards b
    ImpactPoint points[2];
    uint32_t count;
    uint32_t source; // for the caller
    double friction, restitution, tangent_impulse;
    double fall_speed; // what gravity has added to the parting speed since the true moment
    double gain; // rules 1: in a rebound's square, for each length that gravity closes before it
} Impact;

// The points of a manifold that are less than `gap` apart.
static inline Impact impact_of_manifold(const Contact *contact, const Manifold *manifold,
                                        double gap) {
    Vec2 normal = {manifold->normal_x, manifold->normal_y};
    Rot frame = {normal.x, normal.y};
    bool is_turned = contact->flags & CONTACT_INCIDENT_IS_A;
    Impact impact = {.a = contact_reference(contact),
                     .b = contact_incident(contact),
                     .part_a = is_turned ? manifold->part_b : manifold->part_a,
                     .part_b = is_turned ? manifold->part_a : manifold->part_b,
                     .normal = normal};
    Vec2 lever = rot_apply(frame, (Vec2){manifold->lever_across, manifold->lever_along});
    for (uint32_t i = 0; i < 2; i++) {
        Vec2 arm = rot_apply(frame, (Vec2){manifold->across, manifold->along[i]});
        if (manifold->separations[i] < gap)
            impact.points[impact.count++] =
                (ImpactPoint){.arm_a = vec_add(lever, arm), .arm_b = arm, .number = i};
    }
    return impact;
}

static inline double impact_impulse(const Impact *impact) {
    return impact->points[0].impulse + impact->points[1].impulse;
}

static inline bool impact_bounces(const Impact *impact) {
    return impact->points[0].rebound > 0 || impact->points[1].rebound > 0;
}

static inline Vec2 gravity_on(const World *world, Slot slot) {
    uint32_t flags = world_flags(world, slot);
    double scale = flags & IS_DAMPED_OR_SCALED ? world_profile(world, slot)->gravity_scale : 1;
    return vec_scale(world->settings.gravity, flags & IS_DYNAMIC ? scale : 0);
}
