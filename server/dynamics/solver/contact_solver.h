// The contact constraints, eight to a group. No dynamic body is twice in a group, so its lanes can
// be solved in any order or all at once. Body a is a manifold's reference, and b its incident.
#pragma once

#include "dynamics/solver/body.h"
#include "world/contacts/manifold.h"

// Which manifold each lane of a group holds. Colouring writes lanes in no order, so these lie apart
// from the far larger groups.
typedef struct ContactLanes {
    uint32_t body_a[GROUP], body_b[GROUP], manifold[GROUP];
} ContactLanes;

// An arm is the moment that a unit impulse has about a centre of mass. The normal arms are about
// b's, and adding the lever's arm gives those about a's.
typedef struct ContactGroup {
    uint32_t body_a[GROUP], body_b[GROUP];
    float normal_x[GROUP], normal_y[GROUP];
    float inverse_moment_a[GROUP], inverse_moment_b[GROUP];
    float normal_arms[2][GROUP], lever_arm[GROUP];
    float coupling[GROUP]; // the speed at one point that a unit impulse at the other brings
    float normal_masses[2][GROUP];
    float separations[2][GROUP], normal_impulses[2][GROUP];
    float push_speed[GROUP];

    // Only the second pass of a substep needs the rest.
    float first_separations[2][GROUP];
    float tangent_arm_a[GROUP], tangent_arm_b[GROUP], tangent_mass[GROUP], friction[GROUP];
    float tangent_impulse[GROUP], tick_impulse[GROUP];
} ContactGroup;

// See surfaces.h. A rolling arm is the greatest moment that a unit of load can resist.
typedef struct SurfaceGroup {
    float speed[GROUP], rolling_arm[GROUP], rolling_impulse[GROUP];
} SurfaceGroup;

typedef struct ContactGroups {
    ContactLanes *lanes;
    ContactGroup *groups;
    bool evens_points;      // as in the rules
    SurfaceGroup *surfaces; // NULL, or one for each group
    size_t count;
} ContactGroups;

typedef struct WarmStart {
    const Manifold *manifolds;
    float impulse_scale;
} WarmStart;

// Fills in the groups from their manifolds, and applies the last tick's impulses.
KERNEL_DECLARE(void, contacts_prepare, ContactGroups groups, const Bodies *bodies, WarmStart start);
// Before the bodies move: keeps them from sinking further, and pushes overlaps apart.
KERNEL_DECLARE(void, contacts_push, ContactGroups groups, const Bodies *bodies, Softness softness,
               float substep_s);
// After they have moved: takes the push's speed out again, and applies friction.
KERNEL_DECLARE(void, contacts_relax, ContactGroups groups, const Bodies *bodies, float substep_s);
// Swaps the groups' impulses, scaled, for the manifolds'. Doing it again unscaled undoes it.
KERNEL_DECLARE(void, contacts_swap_impulses, ContactGroups groups, Manifold *manifolds,
               float scale);

// What acts on each body in each substep, laid out like its velocity.
typedef struct Forces {
    Twist *gain;
    Twist *unconstrained; // the velocity before constraints last acted on it
} Forces;

// Applies the forces, and then once more all that constraints did in the last substep. That is the
// same as a warm start, since the arms stay fixed through a tick, but needs no pass over contacts.
// These two take the bodies from `first`, which is even, up to `end`.
KERNEL_DECLARE(void, bodies_accelerate, const Bodies *bodies, const Forces *forces, size_t first,
               size_t end);
KERNEL_DECLARE(void, bodies_advance, const Bodies *bodies, float substep_s, size_t first,
               size_t end);
