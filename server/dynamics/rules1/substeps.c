#include "dynamics/rules1/substeps.h"

#include "dynamics/rules1/impact_rounds.h"
#include "dynamics/rules1/joints/joint_list.h"
#include "dynamics/rules1/overlap_clamp.h"
#include "dynamics/solver/solver_bodies.h"
#include "dynamics/solver/solver_contacts.h"

typedef struct Rebounds {
    Impact *items;
    size_t count;
} Rebounds;

// The speed of approach has to be taken now, before the solver stops it.
static bool note_rebounds(World *world, size_t most, Rebounds *rebounds) {
    const Contacts *contacts = &world->contacts;
    if (!arena_array(world->heap, &world->arena, rebounds->items, most))
        return false;
    for (size_t i = 0; most > 0 && i < contacts->list.count; i++) {
        const Contact *contact = &contacts->list.items[i];
        if (!is_awake_body(world, contact_incident(contact)) ||
            !((world_flags(world, contact->a) | world_flags(world, contact->b)) & IS_BOUNCY))
            continue;
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            if (manifold->passing || manifold->on_seam)
                continue;
            double gap = manifold_separation(manifold) +
                         SLOP_SHARE * pair_size(world, contact->a, contact->b);
            Impact *impact = &rebounds->items[rebounds->count];
            *impact = impact_of_manifold(contact, manifold, gap);
            impact->source = (uint32_t)(manifold - contacts->manifolds.items);
            rebounds->count += rules1_impact_aim(world, impact, 0) && impact_bounces(impact);
        }
    }
    return true;
}

static void substep(Solver *solver, JointList joints, const OverlapClamp *clamps, bool is_first) {
    Bodies *bodies = &solver->bodies;

    solver_damp(solver);
    solver_accelerate(solver);
    if (is_first)
        solver_warm_start_contacts(solver);
    joint_list_warm_start(joints, bodies);

    joint_list_solve(joints, bodies, true);
    solver_push_contacts(solver);

    solver_cap_speeds(solver);
    overlap_clamp_apply(solver, clamps);
    solver_advance(solver);

    joint_list_solve(joints, bodies, false);
    solver_relax_contacts(solver);
}

// One pass over a flat landing leaves it askew, so the impact carries on from the last substep.
static void resume_impact(const Solver *solver, Impact *impact) {
    Manifold *manifold = &solver->world->contacts.manifolds.items[impact->source];
    Twist a = solver->bodies.moved[body_of(solver->world, impact->a)];
    Twist b = solver->bodies.moved[body_of(solver->world, impact->b)];
    rules1_impact_allow_for_fall(impact, vec_dot((Vec2){a.x - b.x, a.y - b.y}, impact->normal));
    for (uint32_t i = 0; i < impact->count; i++)
        impact->points[i].impulse = manifold->normal_impulses[impact->points[i].number];
    impact->tangent_impulse = manifold->tangent_impulse;
    manifold->tick_impulse -= (float)impact_impulse(impact);
}

// Bounces those of the fast approaches that the solver did stop.
static void rebound(const Solver *solver, Rebounds rebounds) {
    Manifold *manifolds = solver->world->contacts.manifolds.items;
    size_t count = 0;
    for (size_t i = 0; i < rebounds.count; i++)
        if (manifolds[rebounds.items[i].source].tick_impulse > 0)
            rebounds.items[count++] = rebounds.items[i];
    for (size_t i = 0; i < count; i++)
        resume_impact(solver, &rebounds.items[i]);
    rules1_impacts_absorb(solver->world, rebounds.items, count);
    rules1_impacts_rebound(solver->world, rebounds.items, count);
    for (size_t i = 0; i < count; i++)
        manifolds[rebounds.items[i].source].tick_impulse +=
            (float)impact_impulse(&rebounds.items[i]);
}

bool rules1_solve_substeps(Solver *solver) {
    size_t bouncy;
    Rebounds rebounds = {0};
    JointList joints;
    OverlapClamp *clamps;
    if (!solver_load_bodies(solver) || !solver_load_contacts(solver, &bouncy) ||
        !note_rebounds(solver->world, bouncy, &rebounds) || !joint_list_load(solver, &joints) ||
        !overlap_clamp_prepare(solver, &clamps))
        return false;
    for (uint32_t i = 0; i < solver->substeps; i++)
        substep(solver, joints, clamps, i == 0);
    solver_store_contacts(solver);
    joint_list_store(solver, joints);
    solver_store_bodies(solver);
    rebound(solver, rebounds);
    return true;
}
