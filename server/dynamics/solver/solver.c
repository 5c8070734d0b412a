#include "dynamics/solver/solver.h"

#include "world/internal.h"

// Contacts give like springs of this frequency and damping ratio, where substeps are 1/240 s.
// Stiffer ones sag less under a stack, and jitter more.
#define CONTACT_HZ 33.0
#define CONTACT_DAMPING_RATIO 10.0
// Against what cannot move, only one body gives, and it must not be pressed through.
#define ANCHORED_HZ 60.0

static void solve_joints(Solver *solver, bool with_bias) {
    for (size_t i = 0; i < solver->joint_count; i++)
        joint_solver_solve(&solver->joints[i], &solver->bodies, with_bias);
}

// Anchored contacts come last in each pass, and so have the last word.
static void substep(Solver *solver, bool is_first) {
    Backend backend = solver->world->backend;
    Bodies *bodies = &solver->bodies;
    float substep_s = solver->substep_s;

    solver_damp(solver);
    KERNEL_FOR(backend, bodies_accelerate)(bodies, &solver->forces);
    if (is_first) {
        const Manifold *manifolds = solver->world->contacts.manifolds.items;
        KERNEL_FOR(backend, contacts_prepare)(solver->between, manifolds, bodies);
        KERNEL_FOR(backend, contacts_prepare)(solver->anchored, manifolds, bodies);
    }
    for (size_t i = 0; i < solver->joint_count; i++)
        joint_solver_warm_start(&solver->joints[i], bodies);

    solve_joints(solver, true);
    __auto_type push = KERNEL_FOR(backend, contacts_push);
    push(solver->between, bodies, softness_of(CONTACT_HZ, CONTACT_DAMPING_RATIO, substep_s),
         substep_s);
    push(solver->anchored, bodies, softness_of(ANCHORED_HZ, CONTACT_DAMPING_RATIO, substep_s),
         substep_s);

    solver_cap_speeds(solver);
    overlap_clamp_apply(solver);
    KERNEL_FOR(backend, bodies_advance)(bodies, substep_s);

    solve_joints(solver, false);
    KERNEL_FOR(backend, contacts_relax)(solver->between, bodies, substep_s);
    KERNEL_FOR(backend, contacts_relax)(solver->anchored, bodies, substep_s);
}

static void trade_impulses(const Solver *solver) {
    __auto_type trade = KERNEL_FOR(solver->world->backend, contacts_trade_impulses);
    trade(solver->between, solver->world->contacts.manifolds.items);
    trade(solver->anchored, solver->world->contacts.manifolds.items);
}

// One pass over a flat landing leaves it askew, so the impact carries on from the last substep.
static void resume_impact(const Solver *solver, Impact *impact) {
    Manifold *manifold = &solver->world->contacts.manifolds.items[impact->source];
    Twist a = solver->bodies.moved[body_of(solver->world, impact->a)];
    Twist b = solver->bodies.moved[body_of(solver->world, impact->b)];
    impact_allow_for_fall(impact, vec_dot((Vec2){a.x - b.x, a.y - b.y}, impact->normal));
    for (uint32_t i = 0; i < impact->count; i++)
        impact->points[i].impulse = manifold->normal_impulses[impact->points[i].number];
    impact->tangent_impulse = manifold->tangent_impulse;
    manifold->tick_impulse -= (float)impact_impulse(impact);
}

// Of the approaches that were fast enough to bounce, those that the solver did stop.
static void rebound(Solver *solver) {
    Manifold *manifolds = solver->world->contacts.manifolds.items;
    size_t count = 0;
    for (size_t i = 0; i < solver->rebound_count; i++)
        if (manifolds[solver->rebounds[i].source].tick_impulse > 0)
            solver->rebounds[count++] = solver->rebounds[i];
    for (size_t i = 0; i < count; i++)
        resume_impact(solver, &solver->rebounds[i]);
    impacts_absorb(solver->world, solver->rebounds, count);
    impacts_rebound(solver->world, solver->rebounds, count);
    for (size_t i = 0; i < count; i++)
        manifolds[solver->rebounds[i].source].tick_impulse +=
            (float)impact_impulse(&solver->rebounds[i]);
}

static bool solve(Solver *solver, World *world) {
    uint32_t substeps = world_substeps(world);
    solver->world = world;
    solver->substep_s = (float)(1 / (world->settings.rate * substeps));
    if (!solver_load_bodies(solver) || !solver_load_contacts(solver) ||
        !solver_load_joints(solver) || !inertia_scaling_apply(solver) ||
        !overlap_clamp_prepare(solver))
        return false;
    for (uint32_t i = 0; i < substeps; i++)
        substep(solver, i == 0);
    trade_impulses(solver);
    solver->solved = true;

    solver_store_bodies(solver);
    rebound(solver);
    return true;
}

bool solver_run(Solver *solver, World *world) {
    bool solved = solve(solver, world);
    ghost_contacts_restore(&solver->ghosts);
    return solved;
}

void solver_commit(const Solver *solver) {
    for (size_t i = 0; i < solver->joint_count; i++) {
        Joints *joints = &solver->world->joints;
        JointRecord *record = joints_find(joints, solver->joints[i].joint->id);
        joint_solver_finish(&solver->joints[i], record->joint.impulses);
        joints_rehash(joints, record);
    }
}

void solver_undo(const Solver *solver) {
    if (solver->solved)
        trade_impulses(solver);
}
