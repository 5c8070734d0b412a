// Solves one joint through the substeps of a tick. Each substep goes: gravity, warm start, solve
// with bias, move, solve without bias.
#pragma once

#include "dynamics/rules1/joints/joint_rows.h"
#include "dynamics/solver/body.h"

// One of a joint's sprites as the tick begins.
typedef struct JointEnd {
    uint32_t body;
    Pose pose;
    double angle;
    Vec2 centre; // what it turns about, in its own frame
    double size; // positive; for tolerances
} JointEnd;

// How a row gives way. One step adds this impulse to what has been accumulated:
// -mass * (speed_gain * speed + error_gain * error) - decay * accumulated.
typedef struct Response {
    double speed_gain, error_gain, decay;
} Response;

// An impulse on b at its centre of mass, the opposite one on a, and an angular impulse on each.
typedef struct JointPush {
    Vec2 linear;
    double angular_a, angular_b;
} JointPush;

// How a row that is not locked moves while the locked ones hold.
typedef struct Freedom {
    double mass;                       // 0 if it cannot move
    double reactions[JOINT_MAX_LOCKS]; // what each lock adds to a unit impulse
} Freedom;

typedef struct JointSolver {
    const Joint *joint;
    JointEnd a, b;
    Inertia inertia_a, inertia_b;
    double substep_s, span;
    Vec2 axis; // of unit length, in a's frame
    Response spring;
    double impulses[JOINT_IMPULSES];
    JointPush applied; // all that the joint has done in this substep

    // These follow the bodies as they move.
    JointRows rows;
    double lock_masses[JOINT_MAX_LOCKS][JOINT_MAX_LOCKS];
    Freedom travel, drive;
} JointSolver;

void joint_solver_prepare(JointSolver *solver, const Joint *joint, JointEnd a, JointEnd b,
                          const Bodies *bodies, double substep_s);

// Takes in the bodies' poses and inertias. Preparing does it, and so does each solve without bias.
void joint_solver_follow(JointSolver *solver, const Bodies *bodies);

// A pull on an arm turns a body back in line, like a spring. A tug is that spring's stiffness
// times the substep squared: a moment of inertia, which the body's own must outweigh.
typedef struct GeometricStiffness {
    double a, b;
} GeometricStiffness;
GeometricStiffness joint_solver_stiffness(const JointSolver *solver);

// Before every substep but the first, each body is given once more all that constraints did to
// its velocity in the substep before. So this applies only what that leaves missing.
void joint_solver_warm_start(JointSolver *solver, Bodies *bodies);

void joint_solver_solve(JointSolver *solver, Bodies *bodies, bool with_bias);

// The impulses to keep for the next tick.
void joint_solver_finish(const JointSolver *solver, float impulses[JOINT_IMPULSES]);
