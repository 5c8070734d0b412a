// A small bead in a taut string turns back in line faster than substeps can follow, and would
// shake the string apart. So for the tick it is given the moment of inertia that they can follow,
// and the spin that this would add to its momentum is damped away. The effect is known as
// geometric stiffness.
#include "dynamics/solver/solver.h"
#include "world/internal.h"

// The greatest sum of tugs, over a body's moment of inertia, that is left alone.
#define CALM_STRAIN 0.5

typedef struct Load {
    double stiffness;
    uint32_t joints;
} Load;

static void load_add(Load *load, double stiffness) {
    load->stiffness += stiffness;
    load->joints++;
}

// A body on a single joint needs no help, since that joint is solved exactly.
static void scale_inertia(Solver *solver, uint32_t body, Load load) {
    double strain = load.stiffness * solver->bodies.inverse_moments[body];
    if (load.joints < 2 || strain <= CALM_STRAIN)
        return;
    float share = (float)(CALM_STRAIN / strain);
    solver->bodies.inverse_moments[body] *= share;
    solver->dampers[solver->damper_count++] = (Damper){body, 1, share, INFINITY};
    solver->forces.gain[body].angle *= share;
}

bool inertia_scaling_apply(Solver *solver) {
    if (solver->joint_count < 2)
        return true;
    Load *loads;
    if (!arena_array(solver->world->heap, &solver->world->arena, loads, solver->bodies.count))
        return false;
    for (uint32_t body = 0; body < solver->bodies.count; body++)
        loads[body] = (Load){0};
    for (size_t i = 0; i < solver->joint_count; i++) {
        const JointSolver *joint = &solver->joints[i];
        GeometricStiffness stiffness = joint_solver_stiffness(joint);
        load_add(&loads[joint->a.body], stiffness.a);
        load_add(&loads[joint->b.body], stiffness.b);
    }
    for (uint32_t body = 0; body < solver->bodies.count; body++)
        scale_inertia(solver, body, loads[body]);
    for (size_t i = 0; i < solver->joint_count; i++)
        joint_solver_follow(&solver->joints[i], &solver->bodies);
    return true;
}
