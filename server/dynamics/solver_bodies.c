// Sprites into the solver's bodies, and back.
#include "base/limits.h"
#include "dynamics/solver.h"
#include "dynamics/velocity.h"
#include "world/records.h"

static float in_range(double value) {
    return (float)real_clamp(value, -LIMIT_COORDINATE, LIMIT_COORDINATE);
}

static void load_forces(const Solver *solver, Slot slot, uint32_t body) {
    const World *world = solver->world;
    const Traits *traits = &world->sprites.traits[slot];
    const Matter *matter = &world->sprites.matter[slot];
    const Orders *orders = sprites_orders(&world->sprites, slot);
    double substep_s = solver->substep_s;
    Vec2 acceleration = vec_add_scaled(vec_scale(world->settings.gravity, traits->gravity_scale),
                                       orders->force, matter->inverse_mass);
    float keep = (float)(1 / (1 + substep_s * traits->damping));
    solver->forces.keep[body] =
        (Twist){keep, keep, (float)(1 / (1 + substep_s * traits->spin_damping)), 1};
    solver->forces.gain[body] =
        (Twist){in_range(acceleration.x * substep_s), in_range(acceleration.y * substep_s),
                in_range(orders->torque * matter->inverse_moment * substep_s), 0};
}

static bool take_arrays(Solver *solver, size_t count) {
    Heap *heap = solver->world->heap;
    Arena *arena = &solver->world->arena;
    return arena_array(heap, arena, solver->bodies.velocity, count) &&
           arena_array(heap, arena, solver->bodies.moved, count) &&
           arena_array(heap, arena, solver->bodies.inverse_moments, count) &&
           arena_array(heap, arena, solver->forces.keep, count) &&
           arena_array(heap, arena, solver->forces.gain, count) &&
           arena_array(heap, arena, solver->forces.unconstrained, count);
}

static inline void load_body(const Solver *solver, uint32_t body, Twist velocity,
                             float inverse_moment, Twist gain) {
    solver->bodies.velocity[body] = solver->forces.unconstrained[body] = velocity;
    solver->bodies.moved[body] = (Twist){0};
    solver->bodies.inverse_moments[body] = inverse_moment;
    solver->forces.keep[body] = (Twist){1, 1, 1, 1};
    solver->forces.gain[body] = gain;
}

bool solver_load_bodies(Solver *solver) {
    const World *world = solver->world;
    uint32_t count = (uint32_t)world->moves.all.count + 1;
    solver->bodies.count = count;
    // One blank more, since the widest lanes take two bodies at a time.
    if (!take_arrays(solver, (size_t)count + 1))
        return false;
    load_body(solver, 0, (Twist){0}, 0, (Twist){0});
    load_body(solver, count, (Twist){0}, 0, (Twist){0});
    Vec2 gravity = vec_scale(world->settings.gravity, solver->substep_s);
    const Twist fall = {in_range(gravity.x), in_range(gravity.y), 0, 0};
    for (uint32_t body = 1; body < count; body++) {
        Slot slot = world->moves.all.items[body - 1].slot;
        uint32_t flags = world_flags(world, slot);
        const Matter *matter = &world->sprites.matter[slot];
        bool is_dynamic = flags & IS_DYNAMIC;
        const Motion *motion = &world->sprites.motion[slot];
        Velocity velocity =
            is_dynamic ? (Velocity){motion->vel, motion->spin} : velocity_of(world, slot);
        float spin = is_dynamic && matter->inverse_moment == 0 ? 0 : (float)velocity.spin;
        load_body(
            solver, body,
            (Twist){(float)velocity.linear.x, (float)velocity.linear.y, spin, matter->inverse_mass},
            matter->inverse_moment, is_dynamic ? fall : (Twist){0});
        if (is_dynamic && (flags & (IS_DAMPED_OR_SCALED | MARK_STIRRED)))
            load_forces(solver, slot, body);
        solver->any_capped |= is_dynamic && (flags & HAS_MAX_SPEED);
    }
    return true;
}

void solver_cap_speeds(const Solver *solver) {
    const World *world = solver->world;
    for (uint32_t body = 1; solver->any_capped && body < solver->bodies.count; body++) {
        Slot slot = world->moves.all.items[body - 1].slot;
        if ((world_flags(world, slot) & (IS_DYNAMIC | HAS_MAX_SPEED)) !=
            (IS_DYNAMIC | HAS_MAX_SPEED))
            continue;
        Twist *velocity = &solver->bodies.velocity[body];
        double speed = vec_length((Vec2){velocity->x, velocity->y});
        double most = world->sprites.traits[slot].max_speed;
        if (speed <= most)
            continue;
        // The cut is no constraint's doing, so the next substep must not repeat it.
        Twist capped = {(float)(velocity->x * (most / speed)),
                        (float)(velocity->y * (most / speed)), velocity->angle,
                        velocity->inverse_mass};
        solver->forces.unconstrained[body].x += capped.x - velocity->x;
        solver->forces.unconstrained[body].y += capped.y - velocity->y;
        *velocity = capped;
    }
}

void solver_store_bodies(const Solver *solver) {
    World *world = solver->world;
    for (uint32_t body = 1; body < solver->bodies.count; body++) {
        Slot slot = world->moves.all.items[body - 1].slot;
        const Twist *velocity = &solver->bodies.velocity[body];
        if (world_flags(world, slot) & IS_DYNAMIC)
            velocity_set(world, slot, (Velocity){{velocity->x, velocity->y}, velocity->angle});
    }
    moves_advance_bodies(world, solver->bodies.moved + 1);
}
