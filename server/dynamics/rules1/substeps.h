// The solver of rules 1: scalar joints in id order, restitution after the last substep, and a speed
// limit for bodies in deep overlaps.
#pragma once

#include "dynamics/solver/state.h"

// False if memory runs out.
bool rules1_solve_substeps(Solver *solver);
