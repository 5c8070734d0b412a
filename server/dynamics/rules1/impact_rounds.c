#include "dynamics/rules1/impact_rounds.h"

#include "dynamics/velocity.h"
#include "world/internal.h"

enum {
    ROUNDS = 4,
    // A body that lands on several parts at once needs more, or it leaves askew.
    LANDING_ROUNDS = 32,
};

// An approach bounces if it is faster than gravity makes it in this many ticks,
#define BOUNCE_TICKS_OF_GRAVITY 1.5
// and than this many of the pair's sizes a second, so that noise is not amplified.
#define BOUNCE_SIZES_PER_S 0x1p-8
// Two points act as one where their matrix is this near to singular.
#define SINGULAR 0x1p-20

// The two sprites while an impact works on them.
typedef struct Collision {
    Velocity a, b;
    const MassData *mass_a, *mass_b;
} Collision;

static Collision collision_of(const World *world, const Impact *impact) {
    const MassData *mass_data = world->sprites.mass_data;
    return (Collision){velocity_of(world, impact->a), velocity_of(world, impact->b),
                       &mass_data[impact->a], &mass_data[impact->b]};
}

static void collision_store(World *world, const Impact *impact, const Collision *collision) {
    if (world_flags(world, impact->a) & IS_DYNAMIC)
        velocity_set(world, impact->a, collision->a);
    if (world_flags(world, impact->b) & IS_DYNAMIC)
        velocity_set(world, impact->b, collision->b);
}

static double parting_speed(const Collision *collision, const ImpactPoint *point, Vec2 direction) {
    return vec_dot(vec_sub(collision->b.linear, collision->a.linear), direction) +
           collision->b.spin * vec_cross(point->arm_b, direction) -
           collision->a.spin * vec_cross(point->arm_a, direction);
}

// The speed at one point that a unit impulse at another brings.
static double mobility(const Collision *collision, const ImpactPoint *one, const ImpactPoint *other,
                       Vec2 direction) {
    const MassData *a = collision->mass_a;
    const MassData *b = collision->mass_b;
    return (double)a->inverse_mass + b->inverse_mass +
           a->inverse_moment * vec_cross(one->arm_a, direction) *
               vec_cross(other->arm_a, direction) +
           b->inverse_moment * vec_cross(one->arm_b, direction) *
               vec_cross(other->arm_b, direction);
}

static void apply(Collision *collision, const ImpactPoint *point, Vec2 impulse) {
    collision->a.linear =
        vec_add_scaled(collision->a.linear, impulse, -collision->mass_a->inverse_mass);
    collision->a.spin -= collision->mass_a->inverse_moment * vec_cross(point->arm_a, impulse);
    collision->b.linear =
        vec_add_scaled(collision->b.linear, impulse, collision->mass_b->inverse_mass);
    collision->b.spin += collision->mass_b->inverse_moment * vec_cross(point->arm_b, impulse);
}

bool rules1_impact_aim(const World *world, Impact *impact, double ahead_s) {
    Collision collision = collision_of(world, impact);
    Vec2 gravity_a = gravity_on(world, impact->a);
    Vec2 gravity_b = gravity_on(world, impact->b);
    double gravity = real_max(vec_length(gravity_a), vec_length(gravity_b));
    double threshold = real_max(BOUNCE_TICKS_OF_GRAVITY * gravity / world->settings.rate,
                                BOUNCE_SIZES_PER_S * pair_size(world, impact->a, impact->b));
    double restitution = real_max(collision.mass_a->restitution, collision.mass_b->restitution);
    // What gravity adds after the impact is no part of the approach, and acts on the rebound.
    // A velocity is that of the substep before, so it trails its pose by half of one.
    double trail_s = 0.5 / (world->settings.rate * world_substeps(world));
    double lift = vec_dot(vec_sub(gravity_b, gravity_a), impact->normal);
    double since = lift * (ahead_s - trail_s);
    impact->friction = pair_friction(world, impact->a, impact->b);
    impact->gain = -2 * lift * restitution * restitution;
    bool fast = false;
    for (uint32_t i = 0; i < impact->count; i++) {
        double approach = since - parting_speed(&collision, &impact->points[i], impact->normal);
        fast = fast || approach > threshold;
        if (approach > threshold && restitution > 0)
            impact->points[i].rebound = real_max(restitution * approach + since, 0);
    }
    return fast;
}

void rules1_impact_allow_for_fall(Impact *impact, double closed) {
    for (ImpactPoint *point = impact->points; point < impact->points + impact->count; point++)
        if (point->rebound > 0)
            point->rebound =
                sqrt(real_max(point->rebound * point->rebound + impact->gain * closed, 0));
}

// Solves both points exactly, so that a box that lands flat leaves without spin.
static void solve_normals(Collision *collision, Impact *impact, bool rebounding) {
    ImpactPoint *points = impact->points;
    double wanted[2] = {0, 0};
    for (uint32_t i = 0; i < impact->count; i++)
        apply(collision, &points[i], vec_scale(impact->normal, -points[i].impulse));
    for (uint32_t i = 0; i < impact->count; i++)
        wanted[i] = (rebounding ? points[i].rebound : 0) -
                    parting_speed(collision, &points[i], impact->normal);

    const ImpactPoint *last = &points[impact->count - 1];
    double first = mobility(collision, points, points, impact->normal);
    double second = mobility(collision, last, last, impact->normal);
    double across = mobility(collision, points, last, impact->normal);
    double determinant = first * second - across * across;
    double both[2] = {second * wanted[0] - across * wanted[1],
                      first * wanted[1] - across * wanted[0]};
    if (determinant > SINGULAR * first * second && both[0] >= 0 && both[1] >= 0) {
        points[0].impulse = both[0] / determinant;
        points[1].impulse = both[1] / determinant;
    } else {
        double alone = real_max(wanted[0], 0) / first;
        bool first_is_enough = impact->count == 1 || alone * across >= wanted[1];
        points[0].impulse = first_is_enough ? alone : 0;
        points[1].impulse = first_is_enough ? 0 : real_max(wanted[1], 0) / second;
    }
    for (uint32_t i = 0; i < impact->count; i++)
        apply(collision, &points[i], vec_scale(impact->normal, points[i].impulse));
}

// The points lie on one tangent, so friction may act at either.
static void solve_friction(Collision *collision, Impact *impact) {
    const ImpactPoint *point =
        &impact->points[impact->points[1].impulse > impact->points[0].impulse];
    Vec2 tangent = vec_perp(impact->normal);
    double grip = impact->friction * impact_impulse(impact);
    double wanted = impact->tangent_impulse - parting_speed(collision, point, tangent) /
                                                  mobility(collision, point, point, tangent);
    double impulse = real_clamp(wanted, -grip, grip);
    apply(collision, point, vec_scale(tangent, impulse - impact->tangent_impulse));
    impact->tangent_impulse = impulse;
}

static bool takes_round(const World *world, const Impact *impact, int round) {
    return round < ROUNDS || !(world_flags(world, impact->a) & IS_DYNAMIC);
}

void rules1_impacts_absorb(World *world, Impact *impacts, size_t count) {
    for (int round = 0; round < (count > 1 ? LANDING_ROUNDS : ROUNDS); round++) {
        for (Impact *impact = impacts; impact < impacts + count; impact++) {
            if (!takes_round(world, impact, round))
                continue;
            Collision collision = collision_of(world, impact);
            if (round == 0)
                solve_normals(&collision, impact, false);
            solve_friction(&collision, impact);
            solve_normals(&collision, impact, false);
            collision_store(world, impact, &collision);
        }
    }
}

void rules1_impacts_rebound(World *world, Impact *impacts, size_t count) {
    for (int round = 0; round < (count > 1 ? LANDING_ROUNDS : 1); round++) {
        for (Impact *impact = impacts; impact < impacts + count; impact++) {
            if (!impact_bounces(impact) || !takes_round(world, impact, round))
                continue;
            Collision collision = collision_of(world, impact);
            solve_normals(&collision, impact, true);
            collision_store(world, impact, &collision);
        }
    }
}
