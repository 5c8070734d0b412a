// Sequential impulses, with one manifold in each lane. A lane's two bodies are gathered once for a
// pass. Its two points are solved one after the other from their coupling, without applying the
// first, so the velocities are changed and scattered only once. Normals and arms stay fixed through
// the tick, which makes a separation a linear function of how far the bodies have moved.
#include "dynamics/solver/contact_solver.h"
#include "dynamics/solver/kernels/body_pair.h"

#include <float.h>

#define LOAD(field) lanes_load(group->field + lane)
#define STORE(field, value) lanes_store(group->field + lane, value)

#define FOR_EACH_LANES(groups)                                                                     \
    for (ContactGroup *group = (groups).groups; group < (groups).groups + (groups).count; group++) \
        for (int lane = 0; lane < GROUP; lane += LANES)

// One value for each of a manifold's points.
typedef struct Both {
    Lanes first, second;
} Both;

LANES_INLINE BodyPair pair_gather(const ContactGroup *group, int lane, const Twist *twists) {
    return body_pair_gather(twists, group->body_a, group->body_b, lane);
}

// Applies the part of an impulse that moves the bodies, as opposed to turning them.
LANES_INLINE void pair_scatter(const ContactGroup *group, int lane, Twist *twists, BodyPair pair,
                               Lanes impulse_x, Lanes impulse_y) {
    body_pair_push(&pair, impulse_x, impulse_y);
    body_pair_scatter(twists, group->body_a, group->body_b, lane, &pair);
}

LANES_INLINE Both along_normal(const ContactGroup *group, int lane, const BodyPair *pair) {
    Lanes common = (pair->b.x - pair->a.x) * LOAD(normal_x) +
                   (pair->b.y - pair->a.y) * LOAD(normal_y) - pair->a.z * LOAD(lever_arm);
    Lanes turning = pair->b.z - pair->a.z;
    return (Both){common + turning * LOAD(normal_arms[0]), common + turning * LOAD(normal_arms[1])};
}

LANES_INLINE void turn_by_normals(const ContactGroup *group, int lane, BodyPair *pair,
                                  Both impulse) {
    Lanes moment = LOAD(normal_arms[0]) * impulse.first + LOAD(normal_arms[1]) * impulse.second;
    pair->a.z -=
        LOAD(inverse_moment_a) * (moment + LOAD(lever_arm) * (impulse.first + impulse.second));
    pair->b.z += LOAD(inverse_moment_b) * moment;
}

LANES_INLINE void apply_friction_and_scatter(const ContactGroup *group, int lane, Twist *velocity,
                                             BodyPair pair, Lanes normal, Lanes tangent) {
    pair.a.z -= LOAD(inverse_moment_a) * LOAD(tangent_arm_a) * tangent;
    pair.b.z += LOAD(inverse_moment_b) * LOAD(tangent_arm_b) * tangent;
    pair_scatter(group, lane, velocity, pair, LOAD(normal_x) * normal - LOAD(normal_y) * tangent,
                 LOAD(normal_y) * normal + LOAD(normal_x) * tangent);
}

LANES_INLINE Lanes inverse_or_zero(Mask wanted, Lanes value) {
    return lanes_select(wanted & (value > 0), 1 / value, lanes_of(0));
}

LANES_INLINE void prepare_masses(ContactGroup *group, int lane, const BodyPair *pair,
                                 Mask has_second) {
    Lanes linear = pair->a.w + pair->b.w;
    Lanes turn_a = LOAD(inverse_moment_a);
    Lanes turn_b = LOAD(inverse_moment_b);
    Both arm_b = {LOAD(normal_arms[0]), LOAD(normal_arms[1])};
    Both arm_a = {arm_b.first + LOAD(lever_arm), arm_b.second + LOAD(lever_arm)};
    Mask is_real = linear > 0;
    STORE(normal_masses[0], inverse_or_zero(is_real, linear + turn_a * arm_a.first * arm_a.first +
                                                         turn_b * arm_b.first * arm_b.first));
    STORE(normal_masses[1],
          inverse_or_zero(is_real & has_second, linear + turn_a * arm_a.second * arm_a.second +
                                                    turn_b * arm_b.second * arm_b.second));
    STORE(coupling,
          linear + turn_a * arm_a.first * arm_a.second + turn_b * arm_b.first * arm_b.second);
    STORE(tangent_mass,
          inverse_or_zero(is_real, linear + turn_a * LOAD(tangent_arm_a) * LOAD(tangent_arm_a) +
                                       turn_b * LOAD(tangent_arm_b) * LOAD(tangent_arm_b)));
}

LANES_INLINE SurfaceGroup *surfaces_of(ContactGroups groups, const ContactGroup *group) {
    return groups.surfaces ? &groups.surfaces[group - groups.groups] : NULL;
}

LANES_INLINE void apply_rolling(const ContactGroup *group, int lane, BodyPair *pair, Lanes moment) {
    pair->a.z -= LOAD(inverse_moment_a) * moment;
    pair->b.z += LOAD(inverse_moment_b) * moment;
}

LANES_INLINE void warm_start_rolling(const ContactGroup *group, SurfaceGroup *surfaces, int lane,
                                     const uint32_t *index, BodyPair *pair, WarmStart start) {
    for (int i = 0; i < LANES; i++)
        surfaces->rolling_impulse[lane + i] =
            start.impulse_scale * start.manifolds[index[i]].rolling_impulse;
    apply_rolling(group, lane, pair, lanes_load(surfaces->rolling_impulse + lane));
}

// Manifolds lie in no order, so each would be a cache miss.
LANES_INLINE void prefetch_manifolds(ContactGroups groups, const ContactLanes *lanes, int lane,
                                     const Manifold *manifolds) {
    const ContactLanes *ahead = lanes + 2 < groups.lanes + groups.count ? lanes + 2 : lanes;
    for (int i = lane; i < lane + LANES; i++) {
        __builtin_prefetch(&manifolds[ahead->manifold[i]].normal_x);
        __builtin_prefetch(&manifolds[ahead->manifold[i]].tick_impulse);
    }
}

void KERNEL(contacts_prepare)(ContactGroups groups, const Bodies *bodies, WarmStart start) {
    const Manifold *manifolds = start.manifolds;
    FOR_EACH_LANES (groups) {
        const ContactLanes *lanes = &groups.lanes[group - groups.groups];
        const uint32_t *index = lanes->manifold + lane;
        prefetch_manifolds(groups, lanes, lane, manifolds);
        memcpy(group->body_a + lane, lanes->body_a + lane, sizeof(Lanes));
        memcpy(group->body_b + lane, lanes->body_b + lane, sizeof(Lanes));
        Quad frame = GATHER(manifolds, normal_x, index);
        Quad arms = GATHER(manifolds, along, index);
        Quad gaps = GATHER(manifolds, separations, index);
        Quad impulses = GATHER(manifolds, normal_impulses, index);
        impulses.x *= start.impulse_scale;
        impulses.y *= start.impulse_scale;
        impulses.z *= start.impulse_scale;
        for (int i = lane; i < lane + LANES; i++) {
            group->inverse_moment_a[i] = bodies->inverse_moments[lanes->body_a[i]];
            group->inverse_moment_b[i] = bodies->inverse_moments[lanes->body_b[i]];
        }
        Mask has_second = gaps.y <= FLT_MAX;
        gaps.y = lanes_select(has_second, gaps.y, lanes_of(0));
        STORE(normal_x, frame.x);
        STORE(normal_y, frame.y);
        STORE(lever_arm, -frame.z);
        STORE(normal_arms[0], -arms.x);
        STORE(normal_arms[1], -arms.y);
        STORE(tangent_arm_a, arms.z + frame.w);
        STORE(tangent_arm_b, arms.z);
        STORE(push_speed, arms.w);
        STORE(first_separations[0], gaps.x);
        STORE(first_separations[1], gaps.y);
        STORE(separations[0], gaps.x);
        STORE(separations[1], gaps.y);
        STORE(friction, gaps.z);
        STORE(normal_impulses[0], impulses.x);
        STORE(normal_impulses[1], impulses.y);
        STORE(tangent_impulse, impulses.z);
        STORE(tick_impulse, impulses.w);

        BodyPair pair = pair_gather(group, lane, bodies->velocity);
        prepare_masses(group, lane, &pair, has_second);
        if (groups.surfaces)
            warm_start_rolling(group, surfaces_of(groups, group), lane, index, &pair, start);
        turn_by_normals(group, lane, &pair, (Both){impulses.x, impulses.y});
        apply_friction_and_scatter(group, lane, bodies->velocity, pair, impulses.x + impulses.y,
                                   impulses.z);
    }
}

// Solves the first point and then the second, and returns how much their impulses changed.
LANES_INLINE Both solve_normals(ContactGroup *group, int lane, Both kept, Both mass, Both excess,
                                bool evens_points) {
    Lanes first = lanes_max(kept.first - mass.first * excess.first, lanes_of(0));
    Lanes change = first - LOAD(normal_impulses[0]);
    Lanes second = lanes_max(kept.second - mass.second * (excess.second + LOAD(coupling) * change),
                             lanes_of(0));
    // Otherwise the first point is left short, and a box under a sudden load tips over.
    if (evens_points) {
        Lanes brought = LOAD(coupling) * (second - LOAD(normal_impulses[1]));
        first = lanes_max(kept.first - mass.first * (excess.first + brought), lanes_of(0));
        change = first - LOAD(normal_impulses[0]);
    }
    Both changes = {change, second - LOAD(normal_impulses[1])};
    STORE(normal_impulses[0], first);
    STORE(normal_impulses[1], second);
    return changes;
}

typedef struct Push {
    Lanes bias, mass, kept;
} Push;

// Across a gap the constraint is rigid, and allows just the speed that closes it.
LANES_INLINE Push push_of(const ContactGroup *group, int lane, int point, Softness softness,
                          float substeps_per_s) {
    Lanes separation = LOAD(separations[point]);
    Lanes mass = LOAD(normal_masses[point]);
    Lanes old = LOAD(normal_impulses[point]);
    Mask gap = separation > 0;
    return (Push){lanes_select(gap, separation * substeps_per_s,
                               lanes_max(separation * softness.bias_rate, -LOAD(push_speed))),
                  lanes_select(gap, mass, mass * softness.mass_scale),
                  lanes_select(gap, old, old * (1 - softness.impulse_scale))};
}

void KERNEL(contacts_push)(ContactGroups groups, const Bodies *bodies, Softness softness,
                           float substep_s) {
    const float substeps_per_s = 1 / substep_s;
    Twist *velocity = bodies->velocity;
    FOR_EACH_LANES (groups) {
        Push first = push_of(group, lane, 0, softness, substeps_per_s);
        Push second = push_of(group, lane, 1, softness, substeps_per_s);
        BodyPair pair = pair_gather(group, lane, velocity);
        Both speed = along_normal(group, lane, &pair);
        Both change = solve_normals(
            group, lane, (Both){first.kept, second.kept}, (Both){first.mass, second.mass},
            (Both){speed.first + first.bias, speed.second + second.bias}, groups.evens_points);
        turn_by_normals(group, lane, &pair, change);
        Lanes normal = change.first + change.second;
        pair_scatter(group, lane, velocity, pair, LOAD(normal_x) * normal, LOAD(normal_y) * normal);
    }
}

LANES_INLINE Both measure_separations(ContactGroup *group, int lane, const Twist *moved) {
    BodyPair pair = pair_gather(group, lane, moved);
    Both opened = along_normal(group, lane, &pair);
    Both separation = {LOAD(first_separations[0]) + opened.first,
                       LOAD(first_separations[1]) + opened.second};
    STORE(separations[0], separation.first);
    STORE(separations[1], separation.second);
    return separation;
}

// Both points lie on one tangent, so one constraint holds the friction of both.
LANES_INLINE Lanes solve_friction(ContactGroup *group, int lane, const BodyPair *pair, Lanes load,
                                  Lanes surface_speed) {
    Lanes speed = (pair->b.y - pair->a.y) * LOAD(normal_x) -
                  (pair->b.x - pair->a.x) * LOAD(normal_y) +
                  (pair->b.z * LOAD(tangent_arm_b) - pair->a.z * LOAD(tangent_arm_a));
    Lanes grip = LOAD(friction) * load;
    Lanes old = LOAD(tangent_impulse);
    Lanes impulse =
        lanes_min(lanes_max(old - LOAD(tangent_mass) * (speed - surface_speed), -grip), grip);
    STORE(tangent_impulse, impulse);
    return impulse - old;
}

LANES_INLINE void solve_rolling(const ContactGroup *group, SurfaceGroup *surfaces, int lane,
                                BodyPair *pair, Lanes load) {
    Lanes mass = lanes_inverse(LOAD(inverse_moment_a) + LOAD(inverse_moment_b));
    Lanes most = lanes_load(surfaces->rolling_arm + lane) * load;
    Lanes old = lanes_load(surfaces->rolling_impulse + lane);
    Lanes moment = lanes_clamp(old - mass * (pair->b.z - pair->a.z), -most, most);
    lanes_store(surfaces->rolling_impulse + lane, moment);
    apply_rolling(group, lane, pair, moment - old);
}

void KERNEL(contacts_relax)(ContactGroups groups, const Bodies *bodies, float substep_s) {
    const float substeps_per_s = 1 / substep_s;
    Twist *velocity = bodies->velocity;
    const Twist *moved = bodies->moved;
    FOR_EACH_LANES (groups) {
        Both separation = measure_separations(group, lane, moved);
        BodyPair pair = pair_gather(group, lane, velocity);
        Both speed = along_normal(group, lane, &pair);
        Both change = solve_normals(
            group, lane, (Both){LOAD(normal_impulses[0]), LOAD(normal_impulses[1])},
            (Both){LOAD(normal_masses[0]), LOAD(normal_masses[1])},
            (Both){speed.first + lanes_max(separation.first, lanes_of(0)) * substeps_per_s,
                   speed.second + lanes_max(separation.second, lanes_of(0)) * substeps_per_s},
            groups.evens_points);
        turn_by_normals(group, lane, &pair, change);
        Lanes load = LOAD(normal_impulses[0]) + LOAD(normal_impulses[1]);
        STORE(tick_impulse, LOAD(tick_impulse) + load);
        SurfaceGroup *surfaces = surfaces_of(groups, group);
        if (surfaces)
            solve_rolling(group, surfaces, lane, &pair, load);
        Lanes tangent = solve_friction(group, lane, &pair, load,
                                       surfaces ? lanes_load(surfaces->speed + lane) : lanes_of(0));
        apply_friction_and_scatter(group, lane, velocity, pair, change.first + change.second,
                                   tangent);
    }
}

// An impulse that has overflowed would never recover, so it starts again from nothing.
LANES_INLINE Lanes finite_or_zero(Lanes value) {
    return lanes_select((value <= FLT_MAX) & (value >= -FLT_MAX), value, lanes_of(0));
}

LANES_INLINE void swap_rolling(SurfaceGroup *surfaces, int lane, const uint32_t *index,
                               Manifold *manifolds, float scale) {
    float impulses[LANES];
    lanes_store(impulses, finite_or_zero(lanes_load(surfaces->rolling_impulse + lane) * scale));
    for (int i = 0; i < LANES; i++) {
        Manifold *manifold = &manifolds[index[i]];
        surfaces->rolling_impulse[lane + i] = manifold->rolling_impulse;
        manifold->rolling_impulse = impulses[i];
    }
}

void KERNEL(contacts_swap_impulses)(ContactGroups groups, Manifold *manifolds, float scale) {
    FOR_EACH_LANES (groups) {
        const ContactLanes *lanes = &groups.lanes[group - groups.groups];
        const uint32_t *index = lanes->manifold + lane;
        prefetch_manifolds(groups, lanes, lane, manifolds);
        Quad old = GATHER(manifolds, normal_impulses, index);
        SCATTER(manifolds, normal_impulses, index,
                (Quad){finite_or_zero(LOAD(normal_impulses[0]) * scale),
                       finite_or_zero(LOAD(normal_impulses[1]) * scale),
                       finite_or_zero(LOAD(tangent_impulse) * scale),
                       finite_or_zero(LOAD(tick_impulse))});
        STORE(normal_impulses[0], old.x);
        STORE(normal_impulses[1], old.y);
        STORE(tangent_impulse, old.z);
        if (groups.surfaces)
            swap_rolling(surfaces_of(groups, group), lane, index, manifolds, scale);
    }
}
