// A pull on an arm turns a body back in line, like a spring: this is known as geometric stiffness.
// A small bead in a taut string would turn faster than substeps can follow, and shake the string
// apart. So for the tick it is given the moment of inertia that they can follow, and the spin that
// this would add to its momentum is damped away.
//
// A body's strain is that stiffness times the substep squared, over its moment of inertia.
#pragma once

#include "dynamics/solver/state.h"

// What a body's joints add up to.
typedef struct JointLoad {
    double stiffness; // times the substep squared, which makes it a moment of inertia
    uint32_t joints;
} JointLoad;

static inline void joint_load_add(JointLoad *load, double stiffness) {
    load->stiffness += stiffness;
    load->joints++;
}

// Zeroed, with one for each body. NULL if memory runs out.
JointLoad *joint_loads_create(const Solver *solver);
void joint_loads_scale_inertia(Solver *solver, const JointLoad *loads);
