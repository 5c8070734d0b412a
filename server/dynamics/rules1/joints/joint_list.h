// The awake joints of rules 1, which are solved one at a time in id order.
#pragma once

#include "dynamics/rules1/joints/joint_solver.h"
#include "dynamics/solver/state.h"

typedef struct JointList {
    JointSolver *items;
    size_t count;
} JointList;

// The bodies must have been loaded. False if memory runs out.
bool joint_list_load(Solver *solver, JointList *joints);
void joint_list_warm_start(JointList joints, Bodies *bodies);
void joint_list_solve(JointList joints, Bodies *bodies, bool with_bias);
// Fills in the solver's `joint_results`.
void joint_list_store(Solver *solver, JointList joints);
