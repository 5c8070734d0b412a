// Moves the dynamic sprites through one tick: soft constraints, in substeps, started from the last
// tick's impulses. The method is Erin Catto's, from "Solver2D".
#pragma once

#include "dynamics/impacts/impact.h"
#include "dynamics/rules1/joints/joint_solver.h"
#include "dynamics/solver/colouring.h"
#include "dynamics/solver/ghost_contacts.h"
#include "world/internal.h"

// For the few bodies that have damping or a max_speed.
typedef struct Damper {
    uint32_t body;
    float keep, keep_spin; // shares of the speed, in each substep
    double max_speed;
} Damper;

// One tick's work. A zeroed one is ready, and its memory is the world's arena.
typedef struct Solver {
    World *world;
    GhostContacts ghosts;
    float substep_s;
    Bodies bodies; // body n is the sprite with Move n - 1
    Forces forces;
    ContactGroups between, anchored;
    JointSolver *joints;
    size_t joint_count;
    Impact *rebounds;
    size_t rebound_count;
    Damper *dampers;
    size_t damper_count;
    struct OverlapClamp *clamps; // by body; NULL if no overlap may be deep
    bool any_may_be_deep, solved;
} Solver;

static inline uint32_t body_of(const World *world, Slot slot) {
    return world_flags(world, slot) & IS_MOVING ? world->sprites.move[slot] + 1 : 0;
}

// False if memory runs out.
bool solver_run(Solver *solver, World *world);
void solver_commit(const Solver *solver);
void solver_undo(const Solver *solver);

// The steps of solver_run.
bool solver_load_bodies(Solver *solver);
void solver_slow_down(const Solver *solver, uint32_t body, float keep, float keep_spin);
void solver_damp(const Solver *solver);
void solver_cap_speeds(const Solver *solver);
void solver_store_bodies(const Solver *solver);
bool solver_load_contacts(Solver *solver);
bool solver_load_joints(Solver *solver);
bool inertia_scaling_apply(Solver *solver);
bool overlap_clamp_prepare(Solver *solver);
void overlap_clamp_apply(const Solver *solver);
