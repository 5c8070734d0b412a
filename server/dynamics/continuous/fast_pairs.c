#include "dynamics/continuous/fast_pairs.h"

// A pair is fast if it travels this many times the sum of its reaches in a tick. With less, the
// sweeps might not take it: see toi_filter.c.
#define FAST_REACHES 4.0

// A body's part of the speed that makes a pair fast, less what its spin takes of that.
static double slow_speed(const Solver *solver, uint32_t body) {
    const World *world = solver->world;
    const MassData *mass_data = &world->sprites.mass_data[world->moves.all.items[body - 1].slot];
    return FAST_REACHES * real_max(mass_data->turn_radius, mass_data->half_thickness) *
               world->settings.rate -
           fabsf(solver->bodies.velocity[body].angle) * mass_data->turn_radius;
}

// A fast pair has at least one body that is marked. Returns whether any is.
static bool mark_fast_bodies(const Solver *solver, bool *marks) {
    const Twist *velocity = solver->bodies.velocity;
    bool any = marks[0] = false;
    for (uint32_t body = 1; body <= solver->world->moves.all.count; body++) {
        marks[body] = fabsf(velocity[body].x) + fabsf(velocity[body].y) > slow_speed(solver, body);
        any |= marks[body];
    }
    return any;
}

static bool is_fast_pair(const Solver *solver, uint32_t a, uint32_t b) {
    const Twist *velocity = solver->bodies.velocity;
    Vec2 relative = {velocity[b].x - velocity[a].x, velocity[b].y - velocity[a].y};
    return vec_length(relative) > slow_speed(solver, a) + slow_speed(solver, b);
}

// A lane with the blank manifold gives its bodies no impulse.
bool solver_drop_fast_pairs(Solver *solver) {
    World *world = solver->world;
    bool *marks;
    if (!arena_array(world->heap, &world->arena, marks, world->moves.all.count + 1))
        return false;
    if (!mark_fast_bodies(solver, marks))
        return true;
    for (size_t i = 0; i < solver->between.count; i++) {
        ContactLanes *group = &solver->between.lanes[i];
        for (int lane = 0; lane < GROUP; lane++) {
            if (!(marks[group->body_a[lane]] | marks[group->body_b[lane]]) ||
                group->body_a[lane] == 0 ||
                !is_fast_pair(solver, group->body_a[lane], group->body_b[lane]))
                continue;
            solver->any_dropped = true;
            group->manifold[lane] = NO_MANIFOLD;
        }
    }
    return true;
}
