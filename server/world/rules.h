// A rules number names one exact behaviour of the simulation. A change that alters any result gets
// a switch here, named for the behaviour, which is on from a new number and off for older ones.
// Code tests a switch, never the number.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Rules {
    uint32_t number;
    bool swept_walkers;        // walkers move only by sweeps, before the solver
    bool caps_kinematics;      // max_speed applies to kinematic sprites too
    bool welds_polygons;       // points of a polygon that all but repeat count as one
    bool measures_joint_loads; // the solver stores each joint's mean force and torque over a tick

    bool spans_radius;        // a thin body's margin and drift follow its radius
    float push_sizes_per_s;   // the fastest that an overlap of two bodies is undone
    bool evens_points;        // the solver goes back to the first of a manifold's two points
    bool freezes_manifolds;   // between two bodies, a normal stays fixed in the world while reused
    bool boxes_offset_shapes; // what lies far off its origin is swept as a box, not as a circle
    bool keeps_part_pairs;    // two parts keep a reusable manifold even if their boxes have parted
    bool clips_cores;         // rounded parts find their manifolds by the separating axis test
    bool propagates_bounces;  // restitution comes before the solver, which colours its joints
    bool limits_depth;        // sweeps also stop what is pressed into a solid, and have a budget
    bool hastens_sweeps;      // a time of impact is culled first, and found to a share of the slop
    bool pressed_bodies_rest; // a body that is squeezed or settling may sleep while it creeps
} Rules;

enum {
    RULES_NEWEST = 2,
};

// `number` must be from 1 to RULES_NEWEST. The result lasts as long as the program.
const Rules *rules_get(uint32_t number);
// For a number that came from outside. Returns NULL and sets ERROR_STATE if it is unknown.
const Rules *rules_find(uint64_t number, Error *error);

// Refuses a field or call that older rules lack. If `rules` are older than number `since`, sets
// ERROR_STATE to "<name>: needs rules <since>, ..." and returns false.
bool rules_require(const Rules *rules, uint32_t since, const char *name, Error *error);
