// Solves one joint through the substeps of a tick. Each substep goes: gravity, warm start, solve
// with bias, move, solve without bias.
#pragma once

#include "dynamics/body.h"
#include "world/joint.h"

// One of a joint's sprites as the tick begins.
typedef struct JointEnd {
    uint32_t body;
    Pose pose;
    double angle;
    Vec2 centre; // what it turns about, in its own frame
    double size; // positive; for tolerances
} JointEnd;

typedef struct JointSolver {
    const Joint *joint;
    JointEnd a, b;
    double substep_s;
    double impulses[JOINT_IMPULSES];
} JointSolver;

void joint_solver_prepare(JointSolver *solver, const Joint *joint, JointEnd a, JointEnd b,
                          const Bodies *bodies, double substep_s);

// Before every substep but the first, each body is given once more all that constraints did to
// its velocity in the substep before. So this applies only what that leaves missing.
void joint_solver_warm_start(JointSolver *solver, Bodies *bodies);

void joint_solver_solve(JointSolver *solver, Bodies *bodies, bool with_bias);

// The impulses to keep for the next tick.
void joint_solver_finish(const JointSolver *solver, float impulses[JOINT_IMPULSES]);
