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

// Contacts come after joints, and anchored ones last, so that they have the last word.
static void substep(Solver *solver, uint32_t number) {
    solver_damp(solver);
    solver_accelerate(solver);
    solver_cap_free_speeds(solver);
    if (number == 0) {
        solver_warm_start_joints(solver);
        solver_warm_start_contacts(solver);
    }
    solver_push_joints(solver);
    solver_push_contacts(solver);

    solver_cap_speeds(solver);
    solver_advance(solver);

    solver_relax_joints(solver);
    solver_relax_contacts(solver);
}

static bool solve(Solver *solver) {
    size_t bouncy;
    if (!solver_load_contacts(solver, &bouncy))
        return false;
    arena_reset(&solver->world->stage_arena);
    if (!contact_impacts_bounce(solver->world, bouncy) || !solver_load_bodies(solver) ||
        !solver_load_joints(solver) || !solver_drop_fast_pairs(solver))
        return false;
    for (uint32_t i = 0; i < solver->substeps; i++)
        substep(solver, i);
    solver_store_contacts(solver);
    solver_store_joints(solver);
    solver_store_bodies(solver);
    return !(solver->contact_flags & CONTACT_MAY_BE_PLACED) || placed_heaps_calm(solver->world);
}

bool solver_run(Solver *solver, World *world) {
    solver->world = world;
    solver->substeps = world_substeps(world);
    solver->substep_s = (float)(1 / (world->settings.rate * solver->substeps));
    solver->refinement = (float)solver->substeps / (float)world_default_substeps(world);
    bool solved =
        world->settings.rules->propagates_bounces ? solve(solver) : rules1_solve_substeps(solver);
    ghost_contacts_restore(&solver->ghosts);
    arena_reset(&world->stage_arena);
    return solved;
}

void solver_commit(Solver *solver) {
    solver_commit_joints(solver);
}

void solver_undo(const Solver *solver) {
    if (solver->solved)
        solver_restore_contacts(solver);
}
