// Every kind of joint is solved alike, from its rows. The locked rows are solved together. A
// spring, motor or limit then acts along its own row, and brings with it the reactions that keep
// the locks as they are. So a joint on its own is exact in one pass: a motor turns a flipper about
// its hinge, and a spring has the frequency that was asked for, however far the anchor lies from
// the centre of mass.
#include "dynamics/joints/kernels/joint_rows.h"

// In each substep a lock or limit takes back this share of its error,
#define CORRECTION_SHARE 0.2F
// and lets go of this share of its impulse. Their ratio is its stiffness. At three times this, a
// loaded chain or a welded beam shakes itself apart, since its joints are solved one at a time.
#define GIVE_SHARE 0.0625F
// A joint that is far from satisfied closes by at most this many of its spans in a second,
#define CORRECTION_SPANS_PER_S 8.0F
// plus this many times its error, so that even a very long way takes only seconds.
#define CORRECTION_ERRORS_PER_S 3.0F
// The greatest strain that a substep may start from. Past it the impulses are cut back, and the
// joint stretches until the next tick has scaled the body's inertia.
#define MOST_STRAIN 1.0F

#define DRIVE(field) lanes_load(drives->field + lane)

// The lanes that are being solved.
typedef struct JointLanes {
    JointGroup *group;
    JointDrives *drives;
    int lane;
    uint32_t forms;
    float substeps_per_s;
} JointLanes;

#define FOR_EACH_LANES(at, joints)                                                                 \
    for (size_t i = 0; i < (joints).count; i++)                                                    \
        for (JointLanes at = {&(joints).groups[i], &(joints).drives[i], 0, (joints).forms[i],      \
                              1 / (joints).substep_s};                                             \
             (at).lane < GROUP; (at).lane += LANES)

// How a row gives way. One step adds this impulse to what has been accumulated:
// -mass * (speed_gain * speed + error_gain * error) - decay * accumulated.
typedef struct Response {
    Lanes speed_gain, error_gain, decay;
} Response;

// The share of the usual rate at which an error is corrected. It is 1 unless the error is large.
LANES_INLINE Lanes correction_share(JointLanes at, Lanes error, Lanes span) {
    Lanes most = CORRECTION_SPANS_PER_S * span + CORRECTION_ERRORS_PER_S * error;
    return most / lanes_max(error * (CORRECTION_SHARE * at.substeps_per_s), most);
}

// A slower correction also gives way less, so that the joint is no weaker under a load.
LANES_INLINE Response correcting_at(JointLanes at, Lanes share) {
    Lanes give = share * GIVE_SHARE;
    return (Response){1 - give, (1 - give) * share * (CORRECTION_SHARE * at.substeps_per_s), give};
}

LANES_INLINE Rows keep_locked(const JointGroup *group, int lane, Rows values) {
    return (Rows){lanes_keep(IS(LOCKS_FIRST), values.first),
                  lanes_keep(IS(LOCKS_SECOND), values.second),
                  lanes_keep(IS(LOCKS_THIRD), values.third)};
}

// All locks go at the rate of the slowest, which keeps the way back straight.
LANES_INLINE Response lock_response(JointLanes at, Rows errors, bool with_bias) {
    const JointGroup *group = at.group;
    const JointDrives *drives = at.drives;
    int lane = at.lane;
    Response response = {lanes_of(1), lanes_of(0), lanes_of(0)};
    if (with_bias) {
        Coordinates error = coordinates_of(group, lane, keep_locked(group, lane, errors));
        Lanes linear = lanes_max(lanes_abs(error.across), lanes_abs(error.along));
        // An angle's span is one radian.
        Lanes spans = lanes_max(linear / LOAD(span), lanes_abs(error.angle));
        response = correcting_at(at, correction_share(at, spans, lanes_of(1)));
    }
    if (!(at.forms & LOCKS_ARE_SPRINGS))
        return response;
    // A spring acts once in a substep.
    Mask springy = IS(LOCKS_ARE_SPRINGS);
    if (!with_bias)
        return (Response){lanes_select(springy, lanes_of(0), lanes_of(1)), lanes_of(0),
                          lanes_of(0)};
    return (Response){lanes_select(springy, DRIVE(speed_gain), response.speed_gain),
                      lanes_select(springy, DRIVE(error_gain), response.error_gain),
                      lanes_select(springy, DRIVE(decay), response.decay)};
}

// Locks that are springs have their linear rows first.
LANES_INLINE Rows within_spring_max(JointLanes at, Rows totals) {
    const JointGroup *group = at.group;
    const JointDrives *drives = at.drives;
    int lane = at.lane;
    Lanes most = lanes_select(IS(LOCKS_ARE_SPRINGS), DRIVE(spring_max), lanes_of(INFINITY));
    Lanes linear = lanes_hypot(totals.first, totals.second);
    Lanes share = lanes_select(linear > most, most / linear, lanes_of(1));
    return (Rows){totals.first * share, totals.second * share,
                  lanes_clamp(totals.third, -most, most)};
}

LANES_INLINE void set_impulses(JointLanes at, BodyPair *pair, Rows totals) {
    Rows old = rows_load(at.group->impulses, at.lane);
    Rows change = {totals.first - old.first, totals.second - old.second, totals.third - old.third};
    rows_store(at.group->impulses, at.lane, totals);
    push_apply(at.group, at.lane, pair, push_along(at.group, at.lane, change));
}

LANES_INLINE Rows rows_add(Rows one, Rows other) {
    return (Rows){one.first + other.first, one.second + other.second, one.third + other.third};
}

LANES_INLINE Rows rows_scale(Rows rows, Lanes factor) {
    return (Rows){rows.first * factor, rows.second * factor, rows.third * factor};
}

LANES_INLINE void solve_locks(JointLanes at, BodyPair *pair, bool with_bias) {
    const JointGroup *group = at.group;
    int lane = at.lane;
    Rows errors = rows_load(group->errors, lane);
    Response response = lock_response(at, errors, with_bias);
    Rows excess = rows_scale(row_speeds(group, lane, pair), response.speed_gain);
    if (with_bias)
        excess = rows_add(excess, rows_scale(errors, response.error_gain));
    excess.second -= LOAD(factors[0]) * excess.first;
    excess.third -= LOAD(factors[1]) * excess.first + LOAD(factors[2]) * excess.second;
    Rows wanted = {-LOAD(masses[0]) * excess.first, -LOAD(masses[1]) * excess.second,
                   -LOAD(masses[2]) * excess.third};
    Rows old = rows_load(group->impulses, lane);
    Rows totals = rows_add(old, with_reactions(group, lane, keep_locked(group, lane, wanted)));
    if (with_bias)
        totals = rows_add(totals, rows_scale(keep_locked(group, lane, old), -response.decay));
    if (with_bias && (at.forms & LOCKS_ARE_SPRINGS))
        totals = within_spring_max(at, totals);
    set_impulses(at, pair, totals);
}

// Stores one of the drives' impulses, and returns how much it changed.
LANES_INLINE Lanes change_to(float *impulses, int lane, Lanes total) {
    Lanes change = total - lanes_load(impulses + lane);
    lanes_store(impulses + lane, total);
    return change;
}

LANES_INLINE Lanes solve_spring(JointLanes at, Lanes speed) {
    const JointGroup *group = at.group;
    JointDrives *drives = at.drives;
    int lane = at.lane;
    Lanes excess = DRIVE(speed_gain) * speed + DRIVE(error_gain) * LOAD(errors[2]);
    Lanes wanted = (1 - DRIVE(decay)) * DRIVE(spring) - LOAD(masses[2]) * excess;
    Lanes total = lanes_clamp(wanted, -DRIVE(spring_max), DRIVE(spring_max));
    return change_to(drives->spring, lane, lanes_keep(IS(HAS_SPRING), total));
}

// A motor aims no further than its limit, or the two would build up ever larger opposite impulses.
LANES_INLINE Lanes solve_motor(JointLanes at, Lanes speed) {
    const JointGroup *group = at.group;
    JointDrives *drives = at.drives;
    int lane = at.lane;
    Lanes least = lanes_min(DRIVE(lower) - LOAD(errors[2]), lanes_of(0)) * at.substeps_per_s;
    Lanes most = lanes_max(DRIVE(upper) - LOAD(errors[2]), lanes_of(0)) * at.substeps_per_s;
    Mask on_second = IS(MOTOR_DRIVES_SECOND);
    Lanes target =
        lanes_select(on_second, DRIVE(motor_speed), lanes_clamp(DRIVE(motor_speed), least, most));
    Lanes mass = lanes_select(on_second, LOAD(masses[1]), LOAD(masses[2]));
    Lanes wanted = DRIVE(motor) - mass * (speed - target);
    return change_to(drives->motor, lane, lanes_clamp(wanted, -DRIVE(motor_max), DRIVE(motor_max)));
}

// `room`, `speed` and the impulse count inwards from the limit. One that is not yet reached allows
// the speed that just reaches it in this substep.
LANES_INLINE Lanes solve_limit(JointLanes at, float *impulses, Lanes room, Lanes speed,
                               bool with_bias) {
    const JointGroup *group = at.group;
    int lane = at.lane;
    Lanes excess = speed + lanes_max(room, lanes_of(0)) * at.substeps_per_s;
    Lanes kept = lanes_load(impulses + lane);
    if (with_bias) {
        Lanes depth = lanes_max(-room, lanes_of(0));
        Lanes span = lanes_select(IS(ANGLE_IS_SECOND), LOAD(span), lanes_of(1));
        Response response = correcting_at(at, correction_share(at, depth, span));
        excess = response.speed_gain * excess - response.error_gain * depth;
        kept *= 1 - response.decay;
    }
    Lanes total = lanes_max(kept - LOAD(masses[2]) * excess, lanes_of(0));
    return change_to(impulses, lane, lanes_keep(room < INFINITY, total));
}

LANES_INLINE void solve_drives(JointLanes at, BodyPair *pair, bool with_bias) {
    const JointGroup *group = at.group;
    JointDrives *drives = at.drives;
    int lane = at.lane;
    Mask on_second = IS(MOTOR_DRIVES_SECOND);
    Rows speeds = row_speeds(group, lane, pair);
    Lanes spring = with_bias ? solve_spring(at, speeds.third) : lanes_of(0);
    Lanes motor = solve_motor(at, lanes_select(on_second, speeds.second, speeds.third) +
                                      DRIVE(coupling) * spring);
    Lanes speed = speeds.third + DRIVE(mobility) * spring + DRIVE(coupling) * motor;
    Lanes lower =
        solve_limit(at, drives->lower_impulse, LOAD(errors[2]) - DRIVE(lower), speed, with_bias);
    Lanes upper = solve_limit(at, drives->upper_impulse, DRIVE(upper) - LOAD(errors[2]),
                              -(speed + DRIVE(mobility) * lower), with_bias);
    Rows change = {lanes_of(0), lanes_keep(on_second, motor),
                   spring + lanes_select(on_second, lanes_of(0), motor) + (lower - upper)};
    change = with_reactions(group, lane, change);
    set_impulses(at, pair, rows_add(rows_load(group->impulses, lane), change));
}

LANES_INLINE void solve(JointLanes at, BodyPair *pair, bool with_bias) {
    solve_locks(at, pair, with_bias);
    if (at.forms & HAS_DRIVE)
        solve_drives(at, pair, with_bias);
}

LANES_INLINE void follow(JointLanes at, const Bodies *bodies, const BodyPair *velocity) {
    JointGroup *group = at.group;
    BodyPair moved = body_pair_gather(bodies->moved, group->body_a, group->body_b, at.lane);
    rows_follow(group, at.lane, at.forms, &moved);
    rows_factorise(group, at.drives, at.lane, at.forms, velocity->a.w + velocity->b.w);
}

// Cuts the impulses back to what the bodies' inertia can follow. `linear` is their magnitude.
LANES_INLINE void limit_strain(JointLanes at, Lanes linear) {
    JointGroup *group = at.group;
    JointDrives *drives = at.drives;
    int lane = at.lane;
    Lanes strain = linear * LOAD(strain_per_impulse);
    if (mask_bits(strain > MOST_STRAIN) == 0)
        return;
    Lanes kept = lanes_select(strain > MOST_STRAIN, MOST_STRAIN / strain, lanes_of(1));
    rows_store(group->impulses, lane, rows_scale(rows_load(group->impulses, lane), kept));
    if (!(at.forms & HAS_DRIVE))
        return;
    change_to(drives->spring, lane, DRIVE(spring) * kept);
    change_to(drives->motor, lane, DRIVE(motor) * kept);
    change_to(drives->lower_impulse, lane, DRIVE(lower_impulse) * kept);
    change_to(drives->upper_impulse, lane, DRIVE(upper_impulse) * kept);
}

LANES_INLINE Push push_of_impulses(JointLanes at) {
    return push_along(at.group, at.lane, rows_load(at.group->impulses, at.lane));
}

void KERNEL(joints_prepare)(JointGroups joints, const Bodies *bodies) {
    FOR_EACH_LANES (at, joints) {
        JointGroup *group = at.group;
        int lane = at.lane;
        BodyPair pair = body_pair_gather(bodies->velocity, group->body_a, group->body_b, lane);
        follow(at, bodies, &pair);
        Coordinates load = coordinates_of(group, lane, rows_load(group->impulses, lane));
        limit_strain(at, lanes_hypot(load.across, load.along));
        push_apply(group, lane, &pair, push_of_impulses(at));
        body_pair_scatter(bodies->velocity, group->body_a, group->body_b, lane, &pair);
        STORE(total_linear, lanes_of(0));
        STORE(total_angular, lanes_of(0));
    }
}

void KERNEL(joints_push)(JointGroups joints, const Bodies *bodies) {
    FOR_EACH_LANES (at, joints) {
        JointGroup *group = at.group;
        BodyPair pair = body_pair_gather(bodies->velocity, group->body_a, group->body_b, at.lane);
        solve(at, &pair, true);
        body_pair_scatter(bodies->velocity, group->body_a, group->body_b, at.lane, &pair);
    }
}

void KERNEL(joints_relax)(JointGroups joints, const Bodies *bodies, Twist *unconstrained) {
    FOR_EACH_LANES (at, joints) {
        JointGroup *group = at.group;
        int lane = at.lane;
        BodyPair pair = body_pair_gather(bodies->velocity, group->body_a, group->body_b, lane);
        Push stale = push_of_impulses(at);
        follow(at, bodies, &pair);
        stale = push_less(stale, push_of_impulses(at));
        solve(at, &pair, false);
        body_pair_scatter(bodies->velocity, group->body_a, group->body_b, lane, &pair);

        Coordinates load = coordinates_of(group, lane, rows_load(group->impulses, lane));
        Lanes linear = lanes_hypot(load.across, load.along);
        STORE(total_linear, LOAD(total_linear) + linear);
        STORE(total_angular, LOAD(total_angular) + lanes_abs(load.angle));

        // The next substep repeats the velocity less `unconstrained`. What is added to that here,
        // the part of this substep's push that no longer applies, is therefore not repeated.
        Push uncut = push_of_impulses(at);
        limit_strain(at, linear);
        stale = push_less(stale, push_less(push_of_impulses(at), uncut));
        pair = body_pair_gather(unconstrained, group->body_a, group->body_b, lane);
        push_apply(group, lane, &pair, stale);
        body_pair_scatter(unconstrained, group->body_a, group->body_b, lane, &pair);
    }
}
