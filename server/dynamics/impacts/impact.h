// Impacts: impulses that change velocities at once, with friction and restitution.
#pragma once

#include "world/contacts/contacts.h"

typedef struct ImpactPoint {
    Vec2 arm_a, arm_b; // from each centre of mass
    double rebound;    // the speed at which they are to part
    double impulse;
    uint32_t number; // in its manifold, if it has one
} ImpactPoint;

typedef struct Impact {
    Slot a, b;
    Vec2 normal; // from a towards b
    ImpactPoint points[2];
    uint32_t count;
    uint32_t source; // for the caller
    double gain;     // in a rebound's square, for each length that gravity closes before it acts
    double friction, tangent_impulse;
} Impact;

// The points of a manifold that are no further apart than `gap`.
Impact impact_of_manifold(const Contact *contact, const Manifold *manifold, double gap);

// Works out the rebounds from the present velocities, and returns whether the sprites approach
// fast enough to bounce. `ahead_s` is how far those velocities are ahead of the impact.
bool impact_aim(const World *world, Impact *impact, double ahead_s);

// For rebounds that act only once the sprites have come nearer by `closed`.
void impact_allow_for_fall(Impact *impact, double closed);

// Stops the approach, with friction. All the impacts are solved together.
void impacts_absorb(World *world, Impact *impacts, size_t count);
// Then drives the sprites apart at their rebounds.
void impacts_rebound(World *world, Impact *impacts, size_t count);

static inline double impact_impulse(const Impact *impact) {
    return impact->points[0].impulse + impact->points[1].impulse;
}

static inline bool impact_bounces(const Impact *impact) {
    return impact->points[0].rebound > 0 || impact->points[1].rebound > 0;
}
