// The contact constraints, eight to a group. No dynamic body is twice in a group, so its lanes can
// be solved in any order or all at once. Body a is a manifold's base, and body b its rider.
#pragma once

#include "dynamics/body.h"
#include "world/manifold.h"

typedef struct PointGroup {
    float normal_arm_a[GROUP], normal_arm_b[GROUP], tangent_arm_a[GROUP], tangent_arm_b[GROUP];
    float normal_mass[GROUP], tangent_mass[GROUP];
    float first_separation[GROUP], separation[GROUP];
    float normal_impulse[GROUP], tangent_impulse[GROUP];
} PointGroup;

typedef struct ContactGroup {
    uint32_t body_a[GROUP], body_b[GROUP], manifold[GROUP];
    float normal_x[GROUP], normal_y[GROUP];
    float inverse_mass_a[GROUP], inverse_moment_a[GROUP];
    float inverse_mass_b[GROUP], inverse_moment_b[GROUP];
    float friction[GROUP], push_speed[GROUP];
    float total_impulse[GROUP];
    PointGroup points[2];
} ContactGroup;

typedef struct ContactGroups {
    ContactGroup *groups;
    size_t count;
} ContactGroups;

// Fills in the groups from their manifolds, and applies the last tick's impulses.
KERNEL_DECLARE(void, contacts_prepare, ContactGroups groups, const Manifold *manifolds,
               const Bodies *bodies);
// Before the bodies move: keeps them from sinking further, and pushes overlaps apart.
KERNEL_DECLARE(void, contacts_push, ContactGroups groups, const Bodies *bodies, Softness softness,
               float substep_s);
// After they have moved: takes the push's speed out again, and applies friction.
KERNEL_DECLARE(void, contacts_relax, ContactGroups groups, const Bodies *bodies, float substep_s);
// Trades the groups' impulses for the manifolds'. Doing it again undoes it.
KERNEL_DECLARE(void, contacts_trade_impulses, ContactGroups groups, Manifold *manifolds);

// What acts on each body in each substep, laid out like its velocity.
typedef struct Forces {
    Twist *keep, *gain; // velocity = velocity * keep + gain
    Twist *unconstrained;
} Forces;

// Applies the forces, and then once more all that constraints did in the last substep. That is the
// same as a warm start, since the arms stay fixed through a tick, but needs no pass over contacts.
KERNEL_DECLARE(void, bodies_accelerate, const Bodies *bodies, const Forces *forces);
KERNEL_DECLARE(void, bodies_advance, const Bodies *bodies, float substep_s);
