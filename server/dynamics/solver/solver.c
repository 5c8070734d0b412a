// Soft constraints, solved in substeps and warm started from the last tick: Erin Catto's method,
// from "Solver2D". Each substep applies forces, solves every constraint once with a bias that
// corrects its error, moves the bodies, and solves once more without the bias, which takes the
// correction's speed out again. Many short steps with one iteration each converge better than one
// long step with many. Contact points are found once a tick, and followed to first order.
#include "dynamics/solver/solver.h"

#include "dynamics/continuous/fast_pairs.h"
#include "dynamics/impacts/contact_impacts.h"
#include "dynamics/joints/solver_joints.h"
#include "dynamics/rules1/substeps.h"
#include "dynamics/solver/placed_heaps.h"
#include "dynamics/solver/solver_bodies.h"
#include "dynamics/solver/solver_contacts.h"

#include <string.h>

// Contacts come after joints, and anchored ones last, so that they have the last word.
static void substep(Solver *solver, JointGroups joints, uint32_t number) {
    Backend backend = solver->world->backend;
    Bodies *bodies = &solver->bodies;

    solver_damp(solver);
    KERNEL_FOR(backend, bodies_accelerate)(bodies, &solver->forces);
    solver_cap_free_speeds(solver);
    if (number == 0) {
        KERNEL_FOR(backend, joints_prepare)(joints, bodies);
        solver_warm_start_contacts(solver);
    }
    KERNEL_FOR(backend, joints_push)(joints, bodies);
    solver_push_contacts(solver);

    solver_cap_speeds(solver);
    KERNEL_FOR(backend, bodies_advance)(bodies, solver->substep_s);

    KERNEL_FOR(backend, joints_relax)(joints, bodies, solver->forces.unconstrained);
    solver_relax_contacts(solver);
}

static bool solve(Solver *solver) {
    size_t bouncy;
    JointGroups joints;
    if (!solver_load_contacts(solver, &bouncy) || !contact_impacts_bounce(solver->world, bouncy) ||
        !solver_load_bodies(solver) || !solver_load_joints(solver, &joints))
        return false;
    solver_drop_fast_pairs(solver);
    for (uint32_t i = 0; i < solver->substeps; i++)
        substep(solver, joints, i);
    solver_store_contacts(solver);
    solver_store_joints(solver, joints);
    solver_store_bodies(solver);
    return !solver->any_may_be_deep || placed_heaps_calm(solver->world);
}

bool solver_run(Solver *solver, World *world) {
    solver->world = world;
    solver->substeps = world_substeps(world);
    solver->substep_s = (float)(1 / (world->settings.rate * solver->substeps));
    solver->refinement = (float)solver->substeps / (float)world_default_substeps(world);
    bool solved =
        world->settings.rules->propagates_bounces ? solve(solver) : rules1_solve_substeps(solver);
    ghost_contacts_restore(&solver->ghosts);
    return solved;
}

void solver_commit(const Solver *solver) {
    for (size_t i = 0; i < solver->joint_count; i++) {
        const JointResult *result = &solver->joint_results[i];
        Joints *joints = &solver->world->joints;
        JointRecord *record = &joints->records.items[result->record];
        memcpy(record->joint.impulses, result->impulses, sizeof result->impulses);
        record->joint.force = result->force;
        record->joint.torque = result->torque;
        joints_rehash(joints, record);
    }
}

void solver_undo(const Solver *solver) {
    if (solver->solved)
        solver_restore_contacts(solver);
}
