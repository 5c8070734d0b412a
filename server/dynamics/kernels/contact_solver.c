#include "dynamics/contact_solver.h"
#include "world/lanes.h"

#include <float.h>

#define LOAD(field) lanes_load((field) + lane)
#define STORE(field, value) lanes_store((field) + lane, value)

#define FOR_EACH_LANES(groups)                                                                     \
    for (ContactGroup *group = (groups).groups; group < (groups).groups + (groups).count; group++) \
        for (int lane = 0; lane < GROUP; lane += LANES)

// Two bodies while a constraint works on them. Impulses are summed along the normal and the
// tangent, and only turned into x and y at the end.
typedef struct Pair {
    Quad a, b;
    Lanes normal_x, normal_y;
    Lanes inverse_moment_a, inverse_moment_b, inverse_mass;
} Pair;

LANES_INLINE Pair pair_gather(const ContactGroup *group, int lane, const Twist *twists) {
    return (Pair){quad_gather(twists, sizeof(Twist), group->body_a + lane),
                  quad_gather(twists, sizeof(Twist), group->body_b + lane),
                  LOAD(group->normal_x),
                  LOAD(group->normal_y),
                  LOAD(group->inverse_moment_a),
                  LOAD(group->inverse_moment_b),
                  LOAD(group->inverse_mass_a) + LOAD(group->inverse_mass_b)};
}

LANES_INLINE void pair_scatter(const ContactGroup *group, int lane, Twist *twists, Pair pair,
                               Lanes impulse_x, Lanes impulse_y) {
    pair.a.x -= LOAD(group->inverse_mass_a) * impulse_x;
    pair.a.y -= LOAD(group->inverse_mass_a) * impulse_y;
    pair.b.x += LOAD(group->inverse_mass_b) * impulse_x;
    pair.b.y += LOAD(group->inverse_mass_b) * impulse_y;
    quad_scatter(twists, sizeof(Twist), group->body_a + lane, pair.a);
    quad_scatter(twists, sizeof(Twist), group->body_b + lane, pair.b);
}

LANES_INLINE void pair_scatter_both(const ContactGroup *group, int lane, Twist *twists, Pair pair,
                                    Lanes normal, Lanes tangent) {
    pair_scatter(group, lane, twists, pair, pair.normal_x * normal - pair.normal_y * tangent,
                 pair.normal_y * normal + pair.normal_x * tangent);
}

LANES_INLINE Lanes along_normal(const Pair *pair) {
    return (pair->b.x - pair->a.x) * pair->normal_x + (pair->b.y - pair->a.y) * pair->normal_y;
}

LANES_INLINE Lanes along_tangent(const Pair *pair) {
    return (pair->b.y - pair->a.y) * pair->normal_x - (pair->b.x - pair->a.x) * pair->normal_y;
}

LANES_INLINE Lanes from_turning(const Pair *pair, Lanes arm_a, Lanes arm_b) {
    return pair->b.z * arm_b - pair->a.z * arm_a;
}

LANES_INLINE void apply_turning(Pair *pair, Lanes arm_a, Lanes arm_b, Lanes impulse) {
    pair->a.z -= pair->inverse_moment_a * arm_a * impulse;
    pair->b.z += pair->inverse_moment_b * arm_b * impulse;
}

LANES_INLINE Lanes mass_along(const Pair *pair, Mask present, Lanes arm_a, Lanes arm_b) {
    Lanes mobility = pair->inverse_mass + pair->inverse_moment_a * arm_a * arm_a +
                     pair->inverse_moment_b * arm_b * arm_b;
    return lanes_select(present & (mobility > 0), 1 / mobility, lanes_of(0));
}

void KERNEL(contacts_prepare)(ContactGroups groups, const Manifold *manifolds,
                              const Bodies *bodies) {
    FOR_EACH_LANES (groups) {
        const uint32_t *index = group->manifold + lane;
        Quad frame = quad_gather(&manifolds->normal_x, sizeof(Manifold), index);
        Quad arms = quad_gather(manifolds->along, sizeof(Manifold), index);
        Quad gaps = quad_gather(manifolds->separations, sizeof(Manifold), index);
        Quad impulses = quad_gather(manifolds->normal_impulses, sizeof(Manifold), index);
        Quad inertia_a = quad_gather(bodies->inertia, sizeof(Inertia), group->body_a + lane);
        Quad inertia_b = quad_gather(bodies->inertia, sizeof(Inertia), group->body_b + lane);
        STORE(group->normal_x, frame.x);
        STORE(group->normal_y, frame.y);
        STORE(group->inverse_mass_a, inertia_a.x);
        STORE(group->inverse_moment_a, inertia_a.y);
        STORE(group->inverse_mass_b, inertia_b.x);
        STORE(group->inverse_moment_b, inertia_b.y);
        STORE(group->friction, gaps.z);
        STORE(group->push_speed, gaps.w);
        STORE(group->total_impulse, lanes_of(0));

        Pair pair = pair_gather(group, lane, bodies->velocity);
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            PointGroup *point = &group->points[i];
            Lanes normal_arm = -(i ? arms.y : arms.x);
            Lanes tangent_arm = i ? arms.w : arms.z;
            Lanes separation = i ? gaps.y : gaps.x;
            Mask present = separation <= FLT_MAX;
            separation = lanes_select(present, separation, lanes_of(0));
            STORE(point->normal_arm_a, normal_arm - frame.z);
            STORE(point->normal_arm_b, normal_arm);
            STORE(point->tangent_arm_a, tangent_arm + frame.w);
            STORE(point->tangent_arm_b, tangent_arm);
            STORE(point->normal_mass, mass_along(&pair, present, normal_arm - frame.z, normal_arm));
            STORE(point->tangent_mass,
                  mass_along(&pair, present, tangent_arm + frame.w, tangent_arm));
            STORE(point->first_separation, separation);
            STORE(point->separation, separation);
            STORE(point->normal_impulse, i ? impulses.y : impulses.x);
            STORE(point->tangent_impulse, i ? impulses.w : impulses.z);
            apply_turning(&pair, normal_arm - frame.z, normal_arm, i ? impulses.y : impulses.x);
            apply_turning(&pair, tangent_arm + frame.w, tangent_arm, i ? impulses.w : impulses.z);
        }
        pair_scatter_both(group, lane, bodies->velocity, pair, impulses.x + impulses.y,
                          impulses.z + impulses.w);
    }
}

void KERNEL(contacts_push)(ContactGroups groups, const Bodies *bodies, Softness softness,
                           float substep_s) {
    const float substeps_per_s = 1 / substep_s;
    Twist *velocity = bodies->velocity;
    FOR_EACH_LANES (groups) {
        Pair pair = pair_gather(group, lane, velocity);
        Lanes speed = along_normal(&pair);
        Lanes applied = lanes_of(0);
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            PointGroup *point = &group->points[i];
            Lanes arm_a = LOAD(point->normal_arm_a);
            Lanes arm_b = LOAD(point->normal_arm_b);
            Lanes separation = LOAD(point->separation);
            Lanes old = LOAD(point->normal_impulse);
            // Across a gap the constraint is rigid, and allows just the speed that closes it.
            Mask gap = separation > 0;
            Lanes bias =
                lanes_select(gap, separation * substeps_per_s,
                             lanes_max(separation * softness.bias_rate, -LOAD(group->push_speed)));
            Lanes mass = LOAD(point->normal_mass) *
                         lanes_select(gap, lanes_of(1), lanes_of(softness.mass_scale));
            Lanes kept = lanes_select(gap, old, old * (1 - softness.impulse_scale));
            Lanes impulse = lanes_max(
                kept - mass * (speed + bias + from_turning(&pair, arm_a, arm_b)), lanes_of(0));
            STORE(point->normal_impulse, impulse);
            apply_turning(&pair, arm_a, arm_b, impulse - old);
            speed += pair.inverse_mass * (impulse - old);
            applied += impulse - old;
        }
        pair_scatter(group, lane, velocity, pair, pair.normal_x * applied, pair.normal_y * applied);
    }
}

LANES_INLINE void measure_separations(ContactGroup *group, int lane, const Twist *moved) {
    Pair pair = pair_gather(group, lane, moved);
    Lanes opened = along_normal(&pair);
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        PointGroup *point = &group->points[i];
        Lanes turned = from_turning(&pair, LOAD(point->normal_arm_a), LOAD(point->normal_arm_b));
        STORE(point->separation, LOAD(point->first_separation) + (opened + turned));
    }
}

LANES_INLINE Lanes relax_normals(ContactGroup *group, int lane, Pair *pair, float substeps_per_s) {
    Lanes speed = along_normal(pair);
    Lanes applied = lanes_of(0);
    Lanes total = LOAD(group->total_impulse);
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        PointGroup *point = &group->points[i];
        Lanes arm_a = LOAD(point->normal_arm_a);
        Lanes arm_b = LOAD(point->normal_arm_b);
        Lanes old = LOAD(point->normal_impulse);
        Lanes bias = lanes_max(LOAD(point->separation), lanes_of(0)) * substeps_per_s;
        Lanes excess = speed + bias + from_turning(pair, arm_a, arm_b);
        Lanes impulse = lanes_max(old - LOAD(point->normal_mass) * excess, lanes_of(0));
        STORE(point->normal_impulse, impulse);
        apply_turning(pair, arm_a, arm_b, impulse - old);
        speed += pair->inverse_mass * (impulse - old);
        applied += impulse - old;
        total += impulse;
    }
    STORE(group->total_impulse, total);
    return applied;
}

LANES_INLINE Lanes relax_tangents(ContactGroup *group, int lane, Pair *pair) {
    Lanes speed = along_tangent(pair);
    Lanes applied = lanes_of(0);
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        PointGroup *point = &group->points[i];
        Lanes arm_a = LOAD(point->tangent_arm_a);
        Lanes arm_b = LOAD(point->tangent_arm_b);
        Lanes old = LOAD(point->tangent_impulse);
        Lanes grip = LOAD(group->friction) * LOAD(point->normal_impulse);
        Lanes wanted = old - LOAD(point->tangent_mass) * (speed + from_turning(pair, arm_a, arm_b));
        Lanes impulse = lanes_min(lanes_max(wanted, -grip), grip);
        STORE(point->tangent_impulse, impulse);
        apply_turning(pair, arm_a, arm_b, impulse - old);
        speed += pair->inverse_mass * (impulse - old);
        applied += impulse - old;
    }
    return applied;
}

void KERNEL(contacts_relax)(ContactGroups groups, const Bodies *bodies, float substep_s) {
    const float substeps_per_s = 1 / substep_s;
    Twist *velocity = bodies->velocity;
    const Twist *moved = bodies->moved;
    FOR_EACH_LANES (groups) {
        measure_separations(group, lane, moved);
        Pair pair = pair_gather(group, lane, velocity);
        Lanes normal = relax_normals(group, lane, &pair, substeps_per_s);
        Lanes tangent = relax_tangents(group, lane, &pair);
        pair_scatter_both(group, lane, velocity, pair, normal, tangent);
    }
}

// An impulse that has overflowed would never recover, so it starts again from nothing.
LANES_INLINE Lanes finite_or_zero(Lanes value) {
    return lanes_select((value <= FLT_MAX) & (value >= -FLT_MAX), value, lanes_of(0));
}

void KERNEL(contacts_trade_impulses)(ContactGroups groups, Manifold *manifolds) {
    FOR_EACH_LANES (groups) {
        PointGroup *points = group->points;
        const uint32_t *index = group->manifold + lane;
        Quad old = quad_gather(manifolds->normal_impulses, sizeof(Manifold), index);
        quad_scatter(manifolds->normal_impulses, sizeof(Manifold), index,
                     (Quad){finite_or_zero(LOAD(points[0].normal_impulse)),
                            finite_or_zero(LOAD(points[1].normal_impulse)),
                            finite_or_zero(LOAD(points[0].tangent_impulse)),
                            finite_or_zero(LOAD(points[1].tangent_impulse))});
        STORE(points[0].normal_impulse, old.x);
        STORE(points[1].normal_impulse, old.y);
        STORE(points[0].tangent_impulse, old.z);
        STORE(points[1].tangent_impulse, old.w);
    }
}
