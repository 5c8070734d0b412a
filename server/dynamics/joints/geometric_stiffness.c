#include "dynamics/joints/geometric_stiffness.h"

#include <string.h>

// The greatest strain that is left alone.
#define CALM_STRAIN 0.5

JointLoad *joint_loads_create(const Solver *solver) {
    JointLoad *loads;
    if (!arena_array(solver->world->heap, &solver->world->arena, loads, solver->bodies.count))
        return NULL;
    return memset(loads, 0, solver->bodies.count * sizeof *loads);
}

void joint_loads_scale_inertia(Solver *solver, const JointLoad *loads) {
    for (uint32_t body = 0; body < solver->bodies.count; body++) {
        double strain = loads[body].stiffness * solver->bodies.inverse_moments[body];
        // A body on a single joint needs no help, since that joint is solved exactly.
        if (loads[body].joints < 2 || strain <= CALM_STRAIN)
            continue;
        float share = (float)(CALM_STRAIN / strain);
        solver->bodies.inverse_moments[body] *= share;
        solver->dampers[solver->damper_count++] =
            (Damper){.body = body, .keep = 1, .keep_spin = share, .max_speed = INFINITY};
        solver->forces.gain[body].angle *= share;
    }
}
