// The contacts' part in the solver: from manifolds to constraints, through the substeps, and back.
#pragma once

#include "dynamics/solver/state.h"

// Also counts the manifolds that have restitution. False if memory runs out.
bool solver_load_contacts(Solver *solver, size_t *bouncy);

void solver_warm_start_contacts(const Solver *solver);
void solver_push_contacts(const Solver *solver);
void solver_relax_contacts(const Solver *solver);

// Gives the manifolds their new impulses, or their old ones again.
void solver_store_contacts(Solver *solver);
void solver_restore_contacts(const Solver *solver);
