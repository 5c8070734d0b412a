#include "dynamics/rules1/overlap_clamp.h"

#include "dynamics/solver/solver_bodies.h"

#include <string.h>

// With fewer deep overlaps nothing adds up, and momentum is kept exactly.
enum {
    CLAMPED_OVERLAPS = 2,
};

static bool is_deep(const World *world, const Contact *contact) {
    if ((contact->flags & (CONTACT_MAY_BE_DEEP | CONTACT_ANCHORED)) != CONTACT_MAY_BE_DEEP ||
        !world_move(world, contact_incident(contact)))
        return false;
    FOR_EACH_MANIFOLD (manifold, &world->contacts, contact)
        if (!manifold->passing && separation_is_deep(manifold_separation(manifold),
                                                     pair_size(world, contact->a, contact->b)))
            return true;
    return false;
}

// The sprite's velocity by the tick's end, with nothing in its way.
static Vec2 free_velocity(const Solver *solver, Slot slot) {
    uint32_t body = body_of(solver->world, slot);
    Twist velocity = solver->bodies.velocity[body];
    Twist gain = solver->forces.gain[body];
    return vec_add_scaled((Vec2){velocity.x, velocity.y}, (Vec2){gain.x, gain.y},
                          world_substeps(solver->world));
}

static Vec2 centre_of(const World *world, Slot slot) {
    return pose_apply(world_pose(world, slot), world->sprites.mass_data[slot].pivot);
}

// A loose body passes on no speed as it leaves, and none of a spin that the overlap gave it.
static double speed_passed_on(const Solver *solver, Slot from, Slot to) {
    const World *world = solver->world;
    Vec2 velocity = free_velocity(solver, from);
    if ((world_flags(world, from) & (IS_DYNAMIC | HAS_JOINTS)) == IS_DYNAMIC)
        return vec_dot(velocity, vec_unit(vec_sub(centre_of(world, to), centre_of(world, from))));
    double spin = fabsf(solver->bodies.velocity[body_of(world, from)].angle);
    return vec_length(velocity) + spin * world->sprites.mass_data[from].turn_radius;
}

static void count_overlap(const World *world, const Contact *contact, Slot slot,
                          OverlapClamp *clamps) {
    OverlapClamp *clamp = &clamps[body_of(world, slot)];
    // A joint may rightly speed a body up.
    clamp->overlaps += !(world_flags(world, slot) & HAS_JOINTS);
    clamp->max_speed = (float)real_max(
        clamp->max_speed, world->contacts.manifolds.items[contact->manifolds].push_speed);
}

static void allow_for(const Solver *solver, Slot slot, Slot other, OverlapClamp *clamps) {
    OverlapClamp *clamp = &clamps[body_of(solver->world, slot)];
    if (clamp->overlaps < CLAMPED_OVERLAPS)
        return;
    double speed =
        real_max(vec_length(free_velocity(solver, slot)), speed_passed_on(solver, other, slot));
    clamp->max_speed = (float)real_max(clamp->max_speed, speed);
}

bool overlap_clamp_prepare(const Solver *solver, OverlapClamp **clamps) {
    World *world = solver->world;
    *clamps = NULL;
    if (!(solver->contact_flags & CONTACT_MAY_BE_DEEP))
        return true;
    if (!arena_array(world->heap, &world->arena, *clamps, solver->bodies.count))
        return false;
    memset(*clamps, 0, solver->bodies.count * sizeof(OverlapClamp));
    const Contact *first = world->contacts.list.items;
    const Contact *end = first + world->contacts.list.count;
    for (const Contact *contact = first; contact < end; contact++) {
        if (!is_deep(world, contact))
            continue;
        count_overlap(world, contact, contact->a, *clamps);
        count_overlap(world, contact, contact->b, *clamps);
    }
    for (const Contact *contact = first; contact < end; contact++) {
        if (contact->manifolds == NO_MANIFOLD)
            continue;
        allow_for(solver, contact->a, contact->b, *clamps);
        allow_for(solver, contact->b, contact->a, *clamps);
    }
    return true;
}

void overlap_clamp_apply(const Solver *solver, const OverlapClamp *clamps) {
    for (uint32_t body = 1; clamps && body < solver->bodies.count; body++) {
        const OverlapClamp *clamp = &clamps[body];
        if (clamp->overlaps < CLAMPED_OVERLAPS)
            continue;
        const Twist *velocity = &solver->bodies.velocity[body];
        double speed = vec_length((Vec2){velocity->x, velocity->y});
        if (speed > clamp->max_speed)
            solver_slow_down(solver, body, (float)(clamp->max_speed / speed), 1);
    }
}
