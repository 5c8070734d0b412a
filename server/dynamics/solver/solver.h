// Moves the dynamic sprites through one tick.
#pragma once

#include "dynamics/solver/state.h"

// False if memory runs out.
bool solver_run(Solver *solver, World *world);
// One of these two ends every tick, whether or not the solver ran.
void solver_commit(Solver *solver);
void solver_undo(const Solver *solver);
