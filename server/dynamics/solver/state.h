// What the solver works on during one tick. Its memory is the world's arena, but the bodies and
// forces last only through solver_run.
#pragma once

#include "dynamics/joints/joint_groups.h"
#include "dynamics/solver/colouring.h"
#include "dynamics/solver/contact_solver.h"
#include "dynamics/solver/ghost_contacts.h"
#include "world/internal.h"

// For the few bodies that have damping or a max_speed.
typedef struct Damper {
    uint32_t body;
    float keep, keep_spin; // shares of the speed, in each substep
    bool is_directional;   // `keep` is along the body's own x axis, and `keep_across` across it
    float keep_across;
    double max_speed;
} Damper;

// What a joint keeps of a tick. It reaches the joint only when the tick commits.
typedef struct JointResult {
    uint32_t record;
    float impulses[JOINT_IMPULSES];
    float force, torque;
} JointResult;

// A zeroed one is ready.
typedef struct Solver {
    World *world;
    GhostContacts ghosts;
    uint32_t substeps;
    float substep_s;
    // The default substep over this one. Impulses are stored as for the default, so that a warm
    // start still fits after `substeps` has changed.
    float refinement;
    Bodies bodies; // body n is the sprite with Move n - 1; joints may add more
    Forces forces;
    ContactGroups between, anchored;
    Colours between_colours;
    bool any_dropped; // some lanes in the middle of a colour have the blank manifold
    Damper *dampers;
    size_t damper_count;
    JointGroups joints;
    Colours joint_colours;
    JointResult *joint_results;
    size_t joint_count;
    uint32_t contact_flags; // the union of those that it solves
    bool solved;            // the manifolds have their new impulses, and the groups the old ones
} Solver;

static inline uint32_t body_of(const World *world, Slot slot) {
    return world_flags(world, slot) & IS_MOVING ? world->sprites.move[slot] + 1 : 0;
}

static inline bool is_awake_body(const World *world, Slot slot) {
    return (world_flags(world, slot) & (IS_DYNAMIC | IS_MOVING)) == (IS_DYNAMIC | IS_MOVING);
}

static inline bool is_awake_joint(const World *world, const JointRecord *record) {
    return is_awake_body(world, record->slots[0]) || is_awake_body(world, record->slots[1]);
}
