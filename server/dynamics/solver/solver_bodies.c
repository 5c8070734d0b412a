#include "dynamics/solver/solver_bodies.h"

#include "base/limits.h"
#include "dynamics/force_fields.h"
#include "dynamics/velocity.h"
#include "world/internal.h"

// For each body.
enum {
    LOAD_NS = 8,
    INTEGRATE_NS = 2,
    STORE_NS = 20,
};

static float in_range(double value) {
    return (float)real_clamp(value, -LIMIT_COORDINATE, LIMIT_COORDINATE);
}

static void load_forces(const Solver *solver, Slot slot, uint32_t body) {
    const World *world = solver->world;
    const Traits *traits = world_profile(world, slot);
    const MassData *mass_data = &world->sprites.mass_data[slot];
    const PendingInput *pending = sprites_pending_input(&world->sprites, slot);
    double substep_s = solver->substep_s;
    Vec2 acceleration = vec_add_scaled(vec_scale(world->settings.gravity, traits->gravity_scale),
                                       pending->force, mass_data->inverse_mass);
    double turning = pending->torque * mass_data->inverse_moment;
    if (force_fields_act_on(world, slot)) {
        Velocity field = force_fields_acceleration(world, slot, world->sprites.motion[slot].vel);
        acceleration = vec_add(acceleration, field.linear);
        turning += field.spin;
    }
    if (world->moves.walker_accelerations) {
        acceleration = vec_add(acceleration, world->moves.walker_accelerations[slot].linear);
        turning += world->moves.walker_accelerations[slot].spin;
    }
    solver->forces.gain[body] =
        (Twist){in_range(acceleration.x * substep_s), in_range(acceleration.y * substep_s),
                in_range(turning * substep_s), 0};
}

static bool has_damper(uint32_t flags) {
    return (flags & IS_DYNAMIC) && (flags & (IS_DAMPED_OR_SCALED | HAS_MAX_SPEED));
}

static float kept_by(const Solver *solver, double damping) {
    return (float)(1 / (1 + solver->substep_s * damping));
}

static bool load_dampers(Solver *solver, size_t count) {
    World *world = solver->world;
    // Inertia scaling may add one for each body that has two joints.
    if (!arena_array(world->heap, &world->arena, solver->dampers,
                     count + world->joints.records.count))
        return false;
    for (uint32_t body = 1; solver->damper_count < count; body++) {
        Slot slot = world->moves.all.items[body - 1].slot;
        const Traits *traits = world_profile(world, slot);
        if (has_damper(world_flags(world, slot)))
            solver->dampers[solver->damper_count++] =
                (Damper){.body = body,
                         .keep = kept_by(solver, traits->damping),
                         .keep_spin = kept_by(solver, traits->spin_damping),
                         .is_directional = traits->directional_damping,
                         .keep_across = kept_by(solver, traits->damping_across),
                         .max_speed = traits->max_speed};
    }
    return true;
}

static bool take_arrays(Solver *solver, size_t count) {
    Heap *heap = solver->world->heap;
    Arena *arena = &solver->world->stage_arena;
    return arena_array(heap, arena, solver->bodies.velocity, count) &&
           arena_array(heap, arena, solver->bodies.moved, count) &&
           arena_array(heap, arena, solver->bodies.inverse_moments, count) &&
           arena_array(heap, arena, solver->forces.gain, count) &&
           arena_array(heap, arena, solver->forces.unconstrained, count);
}

static inline void load_body(const Solver *solver, uint32_t body, Twist velocity,
                             float inverse_moment, Twist gain) {
    solver->bodies.velocity[body] = solver->forces.unconstrained[body] = velocity;
    solver->bodies.moved[body] = (Twist){0};
    solver->bodies.inverse_moments[body] = inverse_moment;
    solver->forces.gain[body] = gain;
}

typedef struct BodyLoad {
    const Solver *solver;
    atomic_size_t dampers;
} BodyLoad;

static void load_range(void *context, size_t first, size_t end) {
    BodyLoad *load = context;
    const Solver *solver = load->solver;
    const World *world = solver->world;
    Vec2 gravity = vec_scale(world->settings.gravity, solver->substep_s);
    const Twist fall = {in_range(gravity.x), in_range(gravity.y), 0, 0};
    size_t dampers = 0;
    for (uint32_t body = (uint32_t)first; body < end; body++) {
        Slot slot = world->moves.all.items[body - 1].slot;
        uint32_t flags = world_flags(world, slot);
        const MassData *mass_data = &world->sprites.mass_data[slot];
        bool is_dynamic = flags & IS_DYNAMIC;
        const Motion *motion = &world->sprites.motion[slot];
        Velocity velocity =
            is_dynamic ? (Velocity){motion->vel, motion->spin} : velocity_of(world, slot);
        float spin = is_dynamic && mass_data->inverse_moment == 0 ? 0 : (float)velocity.spin;
        load_body(solver, body,
                  (Twist){(float)velocity.linear.x, (float)velocity.linear.y, spin,
                          mass_data->inverse_mass},
                  mass_data->inverse_moment, is_dynamic ? fall : (Twist){0});
        if (is_dynamic && ((flags & (IS_DAMPED_OR_SCALED | MARK_WAKE)) ||
                           force_fields_act_on(world, slot) || world->moves.walker_accelerations))
            load_forces(solver, slot, body);
        dampers += has_damper(flags);
    }
    load->dampers += dampers;
}

bool solver_load_bodies(Solver *solver) {
    const World *world = solver->world;
    uint32_t count = (uint32_t)world->moves.all.count + 1;
    solver->bodies.count = count;
    // One blank more, since the widest lanes take two bodies at a time.
    if (!take_arrays(solver, (size_t)count + world->joints.records.count + 1))
        return false;
    load_body(solver, 0, (Twist){0}, 0, (Twist){0});
    load_body(solver, count, (Twist){0}, 0, (Twist){0});
    BodyLoad load = {.solver = solver};
    jobs_run(world->team, 1, count, LOAD_NS, load_range, &load);
    return load_dampers(solver, load.dampers);
}

uint32_t solver_copy_body(Solver *solver, uint32_t body) {
    uint32_t copy = solver->bodies.count++;
    load_body(solver, copy, solver->bodies.velocity[body], 0, (Twist){0});
    load_body(solver, copy + 1, (Twist){0}, 0, (Twist){0});
    return copy;
}

// The change is no constraint's doing, so the next substep must not repeat it.
static inline void change_velocity(const Solver *solver, uint32_t body, Twist to) {
    Twist *velocity = &solver->bodies.velocity[body];
    Twist *unconstrained = &solver->forces.unconstrained[body];
    unconstrained->x = to.x - (velocity->x - unconstrained->x);
    unconstrained->y = to.y - (velocity->y - unconstrained->y);
    unconstrained->angle = to.angle - (velocity->angle - unconstrained->angle);
    *velocity = (Twist){to.x, to.y, to.angle, velocity->inverse_mass};
}

void solver_slow_down(const Solver *solver, uint32_t body, float keep, float keep_spin) {
    Twist old = solver->bodies.velocity[body];
    change_velocity(solver, body, (Twist){old.x * keep, old.y * keep, old.angle * keep_spin, 0});
}

static void damp_by_direction(const Solver *solver, const Damper *damper) {
    const Move *move = &solver->world->moves.all.items[damper->body - 1];
    Twist old = solver->bodies.velocity[damper->body];
    Rot rot = rot_of(move->motion.angle + solver->bodies.moved[damper->body].angle);
    Vec2 own = rot_undo(rot, (Vec2){old.x, old.y});
    Vec2 kept = rot_apply(rot, (Vec2){own.x * damper->keep, own.y * damper->keep_across});
    change_velocity(solver, damper->body,
                    (Twist){(float)kept.x, (float)kept.y, old.angle * damper->keep_spin, 0});
}

void solver_damp(const Solver *solver) {
    const Damper *end = solver->dampers + solver->damper_count;
    for (const Damper *damper = solver->dampers; damper < end; damper++) {
        if (damper->is_directional)
            damp_by_direction(solver, damper);
        else
            solver_slow_down(solver, damper->body, damper->keep, damper->keep_spin);
    }
}

void solver_cap_free_speeds(const Solver *solver) {
    const Damper *end = solver->dampers + solver->damper_count;
    for (const Damper *damper = solver->dampers; damper < end; damper++) {
        Twist *free = &solver->forces.unconstrained[damper->body];
        Twist *velocity = &solver->bodies.velocity[damper->body];
        Vec2 linear = {free->x, free->y};
        if (vec_dot(linear, linear) <= damper->max_speed * damper->max_speed)
            continue;
        Vec2 capped = vec_scale(linear, damper->max_speed / vec_length(linear));
        velocity->x = (float)(capped.x + (velocity->x - linear.x));
        velocity->y = (float)(capped.y + (velocity->y - linear.y));
        free->x = (float)capped.x;
        free->y = (float)capped.y;
    }
}

void solver_cap_speeds(const Solver *solver) {
    for (size_t i = 0; i < solver->damper_count; i++) {
        const Damper *damper = &solver->dampers[i];
        const Twist *velocity = &solver->bodies.velocity[damper->body];
        double speed = vec_length((Vec2){velocity->x, velocity->y});
        if (speed > damper->max_speed)
            solver_slow_down(solver, damper->body, (float)(damper->max_speed / speed), 1);
    }
}

// These two count in pairs of bodies.
static void accelerate_range(void *context, size_t first, size_t end) {
    const Solver *solver = context;
    __auto_type accelerate = KERNEL_FOR(solver->world->backend, bodies_accelerate);
    accelerate(&solver->bodies, &solver->forces, 2 * first, 2 * end);
}

static void advance_range(void *context, size_t first, size_t end) {
    const Solver *solver = context;
    __auto_type advance = KERNEL_FOR(solver->world->backend, bodies_advance);
    advance(&solver->bodies, solver->substep_s, 2 * first, 2 * end);
}

static void integrate(Solver *solver, RangeJob *job) {
    jobs_run(solver->world->team, 0, (solver->bodies.count + 1) / 2, (size_t)2 * INTEGRATE_NS, job,
             solver);
}

void solver_accelerate(Solver *solver) {
    integrate(solver, accelerate_range);
}

void solver_advance(Solver *solver) {
    integrate(solver, advance_range);
}

static void store_range(void *context, size_t first, size_t end) {
    const Solver *solver = context;
    World *world = solver->world;
    for (size_t i = first; i < end; i++) {
        Slot slot = world->moves.all.items[i].slot;
        const Twist *velocity = &solver->bodies.velocity[i + 1];
        if (world_flags(world, slot) & IS_DYNAMIC)
            velocity_set(world, slot, (Velocity){{velocity->x, velocity->y}, velocity->angle});
    }
    moves_advance_bodies(world, solver->bodies.moved + 1, first, end);
}

void solver_store_bodies(Solver *solver) {
    const World *world = solver->world;
    jobs_run(world->team, 0, world->moves.all.count, STORE_NS, store_range, solver);
}
