// Turns the awake joints into groups for the solver, and takes their results back.
#pragma once

#include "dynamics/joints/joint_groups.h"
#include "dynamics/solver/state.h"

// The bodies must have been loaded. False if memory runs out.
bool solver_load_joints(Solver *solver);
void solver_warm_start_joints(Solver *solver);
void solver_push_joints(Solver *solver);
void solver_relax_joints(Solver *solver);
// Fills in the solver's `joint_results`.
void solver_store_joints(Solver *solver);
// Gives those to the joints, once the tick cannot fail.
void solver_commit_joints(Solver *solver);
