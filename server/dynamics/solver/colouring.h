// Graph colouring: sorts constraints into colours in which no dynamic body appears twice, so that
// those of one colour can be solved at once. The order in which each body meets its constraints
// decides the result, and that order follows from the ids alone.
#pragma once

#include "world/kernel.h"
#include "world/state.h"

typedef struct Constraint {
    uint32_t body_a, body_b;
    uint32_t item;   // a manifold or a joint, for the caller
    uint32_t colour; // colour_shuffled takes a byte of a hash of the ids here
} Constraint;

typedef struct Constraints {
    Constraint *items;
    size_t count;
} Constraints;

// Each colour has whole groups of its own, and they follow one another.
typedef struct Colours {
    uint32_t *next_lane; // by colour, counted through all groups; the caller advances it
    uint32_t count, group_count;
} Colours;

// Runs a job over all groups, colour after colour, once every lane has been handed out. The groups
// of one colour share no body but body 0, which only the padding in the last of them names.
void colours_run(JobTeam *team, Colours colours, size_t group_ns, RangeJob *job, void *context);

// These set each constraint's colour, and take their memory from the world's arenas. Constraints
// must be in id order.

// Greedily, in that order, which gives a chain two colours.
bool colour_in_order(World *world, Constraints constraints, uint32_t body_count, Colours *colours);
// In the hashes' order. In id order, a stack would be solved from one side, and take twice as long
// to settle.
bool colour_shuffled(World *world, Constraints constraints, uint32_t body_count, Colours *colours);
// For constraints whose body a is not dynamic.
bool colour_anchored(World *world, Constraints constraints, uint32_t body_count, Colours *colours);
