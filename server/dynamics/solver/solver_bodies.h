// Turns sprites into the solver's bodies and back, and applies damping and speed limits.
#pragma once

#include "dynamics/solver/state.h"

// False if memory runs out.
bool solver_load_bodies(Solver *solver);
// Adds a body that moves as a given one does, which must not be dynamic. There is room for one for
// each joint.
uint32_t solver_copy_body(Solver *solver, uint32_t body);
void solver_store_bodies(Solver *solver);

// A substep applies the forces, and later moves the bodies by their velocities.
void solver_accelerate(Solver *solver);
void solver_advance(Solver *solver);

// Scales a body's velocity.
void solver_slow_down(const Solver *solver, uint32_t body, float keep, float keep_spin);
void solver_damp(const Solver *solver);
// Applies max_speed to what forces have made of the velocities, before constraints see them.
void solver_cap_free_speeds(const Solver *solver);
void solver_cap_speeds(const Solver *solver);
