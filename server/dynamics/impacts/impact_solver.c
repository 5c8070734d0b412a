// An impact has two phases. Compression stops the approach, with friction. Restitution then drives
// the points apart at their rebounds. An impact's two points are solved exactly, so a box that
// lands flat leaves without spin; friction and the other impacts are brought in by iteration.
//
// Newton's rule, a fixed ratio of speeds, can create energy where there is friction or a second
// point. So restitution is cut back until it returns no more than compression took.
#include "dynamics/impacts/impact_solver.h"

#include "dynamics/solver/surfaces.h"
#include "dynamics/velocity.h"
#include "world/contacts/materials.h"

#include <assert.h>

enum {
    MOST_ROUNDS = 32,
    TANGENT = 2, // the row after the two points'
};

// Iteration ends when no impulse changes by more than this share of their sum.
#define CONVERGED 0x1p-12
// An approach below this share of the speeds that make it up is their rounding.
#define ROUNDING 0x1p-20
// Two points act as one where their matrix is this near to singular.
#define SINGULAR 0x1p-20

bool impact_aim(const World *world, Impact *impact, double ahead_s, double load) {
    Velocity a = velocity_of(world, impact->a);
    Velocity b = velocity_of(world, impact->b);
    Vec2 gravity_a = gravity_on(world, impact->a);
    Vec2 gravity_b = gravity_on(world, impact->b);
    double gravity = sqrt(real_max(vec_dot(gravity_a, gravity_a), vec_dot(gravity_b, gravity_b)));
    double least_rebound = BOUNCE_TICKS * real_max(gravity, load) / world->settings.rate;
    // A velocity is that of the substep before, so it trails its pose by half of one.
    double trail_s = 0.5 / (world->settings.rate * world_substeps(world));
    impact->fall_speed =
        vec_dot(vec_sub(gravity_b, gravity_a), impact->normal) * (ahead_s - trail_s);
    impact->friction = parts_friction(world, impact->a, impact->part_a, impact->b, impact->part_b);
    impact->restitution =
        parts_restitution(world, impact->a, impact->part_a, impact->b, impact->part_b);

    double linear = vec_dot(vec_sub(a.linear, b.linear), impact->normal);
    double speeds = fabs(a.linear.x) + fabs(a.linear.y) + fabs(b.linear.x) + fabs(b.linear.y);
    bool approaches = false;
    for (ImpactPoint *point = impact->points; point < impact->points + impact->count; point++) {
        double turning_a = a.spin * vec_cross(point->arm_a, impact->normal);
        double turning_b = b.spin * vec_cross(point->arm_b, impact->normal);
        double closing = linear + turning_a - turning_b;
        if (closing <= ROUNDING * (speeds + fabs(turning_a) + fabs(turning_b)))
            continue;
        approaches = true;
        double approach = closing + impact->fall_speed;
        if (real_min(impact->restitution, 1) * approach > least_rebound)
            point->rebound = real_max(impact->restitution * approach + impact->fall_speed, 0);
    }
    return approaches;
}

typedef struct Body {
    Slot slot;
    Velocity velocity;
    double inverse_mass, inverse_moment;
} Body;

// An impact as three rows: the normal at each point, and the tangent. An arm is the moment that a
// unit impulse along a row has about a centre of mass.
typedef struct Rows {
    Impact *impact;
    Body *a, *b;
    double arms_a[3], arms_b[3];
    double mobilities[3], coupling; // the speed that a unit impulse brings; at the other point
    double impulses[3];
    double surface_speed;
} Rows;

typedef struct System {
    Body bodies[2 * MOST_IMPACTS_AT_ONCE];
    Rows rows[MOST_IMPACTS_AT_ONCE];
    size_t body_count, count;
} System;

static Body *body_for(const World *world, System *system, Slot slot) {
    for (size_t i = 0; i < system->body_count; i++)
        if (system->bodies[i].slot == slot)
            return &system->bodies[i];
    const MassData *mass_data = &world->sprites.mass_data[slot];
    Body *body = &system->bodies[system->body_count++];
    *body =
        (Body){slot, velocity_of(world, slot), mass_data->inverse_mass, mass_data->inverse_moment};
    return body;
}

static inline double mobility_of(const Rows *rows, int one, int other) {
    return rows->a->inverse_mass + rows->b->inverse_mass +
           rows->a->inverse_moment * rows->arms_a[one] * rows->arms_a[other] +
           rows->b->inverse_moment * rows->arms_b[one] * rows->arms_b[other];
}

static void add_rows(const World *world, System *system, Impact *impact) {
    Rows *rows = &system->rows[system->count++];
    rows->impact = impact;
    rows->a = body_for(world, system, impact->a);
    rows->b = body_for(world, system, impact->b);
    for (uint32_t i = 0; i < 2; i++) {
        const ImpactPoint *point = &impact->points[i < impact->count ? i : 0];
        rows->arms_a[i] = vec_cross(point->arm_a, impact->normal);
        rows->arms_b[i] = vec_cross(point->arm_b, impact->normal);
    }
    // The points lie on one tangent, so friction may act at either.
    rows->arms_a[TANGENT] = vec_dot(impact->points[0].arm_a, impact->normal);
    rows->arms_b[TANGENT] = vec_dot(impact->points[0].arm_b, impact->normal);
    for (int i = 0; i < 3; i++) {
        rows->mobilities[i] = mobility_of(rows, i, i);
        rows->impulses[i] = 0;
    }
    rows->coupling = mobility_of(rows, 0, 1);
    rows->surface_speed = pair_surface_speed(world, impact->a, impact->b);
}

static inline Vec2 direction_of(const Rows *rows, int row) {
    return row == TANGENT ? vec_perp(rows->impact->normal) : rows->impact->normal;
}

static inline double speed_along(const Rows *rows, int row) {
    Velocity a = rows->a->velocity;
    Velocity b = rows->b->velocity;
    return vec_dot(vec_sub(b.linear, a.linear), direction_of(rows, row)) +
           (b.spin * rows->arms_b[row] - a.spin * rows->arms_a[row]) -
           (row == TANGENT ? rows->surface_speed : 0);
}

// Returns the size of the change.
static inline double set_impulse(Rows *rows, int row, double total) {
    double change = total - rows->impulses[row];
    rows->impulses[row] = total;
    Velocity *a = &rows->a->velocity;
    Velocity *b = &rows->b->velocity;
    a->linear = vec_add_scaled(a->linear, direction_of(rows, row), -change * rows->a->inverse_mass);
    b->linear = vec_add_scaled(b->linear, direction_of(rows, row), change * rows->b->inverse_mass);
    a->spin -= rows->a->inverse_moment * rows->arms_a[row] * change;
    b->spin += rows->b->inverse_moment * rows->arms_b[row] * change;
    return fabs(change);
}

static inline double solve_normals(Rows *rows, bool rebounding) {
    const ImpactPoint *points = rows->impact->points;
    const double *impulses = rows->impulses;
    double first = rows->mobilities[0];
    double second = rows->mobilities[1];
    double across = rows->coupling;
    // The speeds that the two impulses must bring, in all.
    double wanted[2] = {(rebounding ? points[0].rebound : 0) - speed_along(rows, 0) +
                        first * impulses[0] + across * impulses[1]};
    double alone = real_max(wanted[0], 0) / first;
    if (rows->impact->count == 1)
        return set_impulse(rows, 0, alone);
    wanted[1] = (rebounding ? points[1].rebound : 0) - speed_along(rows, 1) + across * impulses[0] +
                second * impulses[1];
    double determinant = first * second - across * across;
    double totals[2] = {second * wanted[0] - across * wanted[1],
                        first * wanted[1] - across * wanted[0]};
    if (determinant > SINGULAR * first * second && totals[0] >= 0 && totals[1] >= 0) {
        totals[0] /= determinant;
        totals[1] /= determinant;
    } else {
        bool first_is_enough = alone * across >= wanted[1];
        totals[0] = first_is_enough ? alone : 0;
        totals[1] = first_is_enough ? 0 : real_max(wanted[1], 0) / second;
    }
    double change = set_impulse(rows, 0, totals[0]);
    return change + set_impulse(rows, 1, totals[1]);
}

static inline double solve_friction(Rows *rows) {
    double grip = rows->impact->friction * (rows->impulses[0] + rows->impulses[1]);
    double wanted =
        rows->impulses[TANGENT] - speed_along(rows, TANGENT) / rows->mobilities[TANGENT];
    return set_impulse(rows, TANGENT, real_clamp(wanted, -grip, grip));
}

// The normals come last in a round, so that no point is left approaching.
static inline void iterate(System *system, bool rebounding) {
    bool is_exact = system->count == 1 && (rebounding || system->rows[0].impact->friction == 0);
    for (int round = 0; round < (is_exact ? 1 : MOST_ROUNDS); round++) {
        double change = 0;
        double sum = 0;
        for (Rows *rows = system->rows; rows < system->rows + system->count; rows++) {
            if (round > 0 && !rebounding)
                change += solve_friction(rows);
            change += solve_normals(rows, rebounding);
            sum += rows->impulses[0] + rows->impulses[1];
        }
        if (change <= CONVERGED * sum)
            return;
    }
}

// Every row's impulse, and its speed as at the true moment of the impact.
typedef struct Moment {
    double impulses[MOST_IMPACTS_AT_ONCE][3], speeds[MOST_IMPACTS_AT_ONCE][3];
} Moment;

static void note_moment(const System *system, Moment *moment) {
    for (size_t i = 0; i < system->count; i++) {
        const Rows *rows = &system->rows[i];
        for (int row = 0; row < 3; row++) {
            moment->impulses[i][row] = rows->impulses[row];
            moment->speeds[i][row] =
                speed_along(rows, row) - (row == TANGENT ? 0 : rows->impact->fall_speed);
        }
    }
}

// The work of an impulse is its product with the mean of the speeds before and after it. So a share
// s of the restitution does s * linear + s * s * square / 2.
static void limit_energy(System *system, const Moment *start, const Moment *compressed) {
    Moment end;
    note_moment(system, &end);
    double taken = 0;
    double linear = 0;
    double square = 0;
    double most = 1;
    for (size_t i = 0; i < system->count; i++) {
        most = real_max(most, system->rows[i].impact->restitution);
        for (int row = 0; row < 3; row++) {
            double speed = compressed->speeds[i][row];
            double added = end.impulses[i][row] - compressed->impulses[i][row];
            taken -= compressed->impulses[i][row] * (start->speeds[i][row] + speed) / 2;
            linear += added * speed;
            square += added * (end.speeds[i][row] - speed);
        }
    }
    double allowed = real_max(taken, 0) * most * most;
    if (linear + square / 2 <= allowed || square <= 0)
        return;
    double share = (sqrt(linear * linear + 2 * square * allowed) - linear) / square;
    for (size_t i = 0; i < system->count; i++) {
        for (int row = 0; row < TANGENT; row++) {
            double base = compressed->impulses[i][row];
            set_impulse(&system->rows[i], row, base + share * (end.impulses[i][row] - base));
        }
    }
}

static void bounce(System *system) {
    Moment start = {0};
    Moment compressed = {0};
    note_moment(system, &start);
    iterate(system, false);
    note_moment(system, &compressed);
    iterate(system, true);
    limit_energy(system, &start, &compressed);
}

void impacts_solve(World *world, Impact *impacts, size_t count) {
    assert(count <= MOST_IMPACTS_AT_ONCE);
    System system;
    system.body_count = system.count = 0;
    bool bounces = false;
    for (size_t i = 0; i < count; i++) {
        add_rows(world, &system, &impacts[i]);
        bounces |= impact_bounces(&impacts[i]);
    }
    if (bounces)
        bounce(&system);
    else
        iterate(&system, false);
    for (size_t i = 0; i < count; i++) {
        impacts[i].points[0].impulse = system.rows[i].impulses[0];
        impacts[i].points[1].impulse = system.rows[i].impulses[1];
    }
    for (const Body *body = system.bodies; body < system.bodies + system.body_count; body++)
        if (world_flags(world, body->slot) & IS_DYNAMIC)
            velocity_set(world, body->slot, body->velocity);
}
