// Sorts constraints into groups in which no dynamic body appears twice. The order in which each
// body meets its constraints decides the result, and that order follows from the ids alone.
#pragma once

#include "dynamics/solver/contact_solver.h"

typedef struct Constraint {
    uint32_t body_a, body_b, manifold;
    uint32_t colour; // on the way in, a byte of a hash of its ids
} Constraint;

typedef struct Constraints {
    Constraint *items;
    size_t count;
} Constraints;

// Both are for constraints in id order, and take their memory from the world's arena.
bool colour_between_bodies(World *world, Constraints constraints, uint32_t body_count,
                           ContactGroups *groups);
// For constraints whose body a is not dynamic.
bool colour_anchored(World *world, Constraints constraints, uint32_t body_count,
                     ContactGroups *groups);
