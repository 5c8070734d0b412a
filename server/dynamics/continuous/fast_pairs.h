// The solver follows a manifold to first order for the whole tick. Between bodies that fly past
// each other within it, that would act at a distance, and change their angular momentum. The sweeps
// take such pairs instead.
#pragma once

#include "dynamics/solver/state.h"

// Blanks their lanes. The bodies must be loaded. False if memory runs out.
bool solver_drop_fast_pairs(Solver *solver);
