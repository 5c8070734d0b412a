// Every kind of joint is solved alike, from its rows. The locked rows are solved together, by the
// inverse of their small matrix. A spring, motor or limit then acts along its own row and brings
// with it the reactions that keep the locks as they are. So a joint on its own is exact in one
// pass: a motor turns a flipper about its hinge, and a spring has the frequency that was asked for,
// however far the anchor lies from the centre of mass.
#include "dynamics/rules1/joints/joint_solver.h"

#include <float.h>
#include <stddef.h>

// Where each impulse is kept. The locks come first; a joint with three has nothing else.
enum {
    IMPULSE_SPRING = 2,
    IMPULSE_MOTOR,
    IMPULSE_LOWER,
    IMPULSE_UPPER,
};

// In each substep a lock or limit takes back this share of its error,
#define CORRECTION_SHARE 0.2
// and lets go of this share of its impulse. Their ratio is its stiffness. At three times this, a
// loaded chain or a welded beam shakes itself apart, since its joints are solved one at a time.
#define GIVE_SHARE 0.0625
// A joint that is far from satisfied closes by at most this many of its spans in a second,
#define CORRECTION_SPANS_PER_S 8.0
// plus this many times its error, so that even a very long way takes only seconds.
#define CORRECTION_ERRORS_PER_S 3.0
// The greatest tug, over a body's moment of inertia, that a substep may start from. Past it the
// impulses are cut back, and the joint stretches until the next tick has steadied the body.
#define MOST_STRAIN 1.0

static const Response RIGID = {.speed_gain = 1};

// A spring's force is best taken where the substep starts, which loses no energy, but a stiff one
// is only stable if it is taken where the substep ends. `lookahead` goes from one to the other.
static Response spring_response(const Joint *joint, double substep_s) {
    double phase = 2 * PI * joint->spring_hz * substep_s;
    double stiffness = phase * phase;
    double lookahead = 4 * stiffness / (1 + 4 * stiffness);
    double drag = 2 * joint->spring_damping * phase + lookahead * stiffness;
    double decay = 1 / (1 + drag);
    return (Response){drag * decay, stiffness * decay / substep_s, decay};
}

static double excess_of(Response response, double speed, double error) {
    return response.speed_gain * speed + response.error_gain * error;
}

static double end_arm_length(const JointEnd *end, Vec2 anchor, Inertia inertia) {
    return inertia.inverse_moment > 0 ? vec_length(vec_sub(anchor, end->centre)) : 0;
}

static double joint_span(const JointSolver *solver) {
    const Joint *joint = solver->joint;
    double length = joint->kind == JOINT_DISTANCE ? joint->length : 0;
    if (joint->has_limits)
        length = real_min(length, fabs(joint->upper));
    return length + real_min(solver->a.size, solver->b.size) +
           end_arm_length(&solver->a, joint->anchor_a, solver->inertia_a) +
           end_arm_length(&solver->b, joint->anchor_b, solver->inertia_b);
}

void joint_solver_prepare(JointSolver *solver, const Joint *joint, JointEnd a, JointEnd b,
                          const Bodies *bodies, double substep_s) {
    *solver = (JointSolver){.joint = joint,
                            .a = a,
                            .b = b,
                            .inertia_a = body_inertia(bodies, a.body),
                            .inertia_b = body_inertia(bodies, b.body),
                            .substep_s = substep_s,
                            .axis = vec_unit(joint->axis),
                            .spring = spring_response(joint, substep_s)};
    solver->span = joint_span(solver);
    for (int i = 0; i < JOINT_IMPULSES; i++)
        solver->impulses[i] = joint->impulses[i];
    joint_solver_follow(solver, bodies);
}

// Pushing the bodies.

static void push_add(JointPush *push, const Row *row, double impulse) {
    push->linear = vec_add_scaled(push->linear, row->direction, impulse);
    push->angular_a -= row->lever_a * impulse;
    push->angular_b += row->lever_b * impulse;
}

static void body_push(Twist *velocity, Inertia inertia, Vec2 linear, double angular) {
    if (inertia.inverse_mass == 0)
        return;
    velocity->x = (float)(velocity->x + inertia.inverse_mass * linear.x);
    velocity->y = (float)(velocity->y + inertia.inverse_mass * linear.y);
    velocity->angle = (float)(velocity->angle + inertia.inverse_moment * angular);
}

static void push_bodies(JointSolver *solver, Bodies *bodies, JointPush push) {
    body_push(&bodies->velocity[solver->a.body], solver->inertia_a, vec_neg(push.linear),
              push.angular_a);
    body_push(&bodies->velocity[solver->b.body], solver->inertia_b, push.linear, push.angular_b);
    solver->applied.linear = vec_add(solver->applied.linear, push.linear);
    solver->applied.angular_a += push.angular_a;
    solver->applied.angular_b += push.angular_b;
}

// The row that an impulse acts along; NULL if the joint has no use for it.
static const Row *impulse_row(const JointRows *rows, uint32_t impulse) {
    if (impulse < rows->lock_count)
        return &rows->locks[impulse];
    if (impulse == IMPULSE_MOTOR)
        return rows->has_motor ? &rows->drive : NULL;
    bool used = (impulse == IMPULSE_SPRING && rows->has_spring) ||
                (impulse == IMPULSE_LOWER && rows->has_lower) ||
                (impulse == IMPULSE_UPPER && rows->has_upper);
    return used ? &rows->travel : NULL;
}

static JointPush push_of_impulses(const JointSolver *solver) {
    JointPush push = {0};
    for (uint32_t i = 0; i < JOINT_IMPULSES; i++) {
        const Row *row = impulse_row(&solver->rows, i);
        if (row)
            push_add(&push, row, solver->impulses[i]);
    }
    return push;
}

static GeometricStiffness stiffness_of(const JointSolver *solver, JointPush push) {
    double pull = vec_length(push.linear) * solver->substep_s;
    return (GeometricStiffness){pull * solver->rows.reach_a, pull * solver->rows.reach_b};
}

GeometricStiffness joint_solver_stiffness(const JointSolver *solver) {
    return stiffness_of(solver, push_of_impulses(solver));
}

void joint_solver_warm_start(JointSolver *solver, Bodies *bodies) {
    JointPush due = push_of_impulses(solver);
    GeometricStiffness stiffness = stiffness_of(solver, due);
    double strain = real_max(stiffness.a * solver->inertia_a.inverse_moment,
                             stiffness.b * solver->inertia_b.inverse_moment);
    double kept = strain > MOST_STRAIN ? MOST_STRAIN / strain : 1;
    for (uint32_t i = 0; i < JOINT_IMPULSES; i++)
        solver->impulses[i] *= impulse_row(&solver->rows, i) ? kept : 0;
    JointPush had = solver->applied;
    JointPush missing = {vec_sub(vec_scale(due.linear, kept), had.linear),
                         kept * due.angular_a - had.angular_a,
                         kept * due.angular_b - had.angular_b};
    push_bodies(solver, bodies, missing);
}

// Solving.

static double row_speed(const JointSolver *solver, const Bodies *bodies, const Row *row) {
    Twist a = bodies->velocity[solver->a.body];
    Twist b = bodies->velocity[solver->b.body];
    Vec2 relative = {(double)b.x - a.x, (double)b.y - a.y};
    return vec_dot(row->direction, relative) + row->lever_b * b.angle - row->lever_a * a.angle;
}

// How a lock or limit takes back an error; the pass without bias takes that speed out again. Where
// the speed is capped it gives way less in proportion, so that it is no weaker under a load.
static Response hold_response(const JointSolver *solver, const Row *row, double error) {
    double rate = CORRECTION_SHARE / solver->substep_s;
    double most = CORRECTION_SPANS_PER_S * row->span + CORRECTION_ERRORS_PER_S * fabs(error);
    double share = most / real_max(fabs(error) * rate, most);
    double give = share * GIVE_SHARE;
    return (Response){1 - give, (1 - give) * share * rate, give};
}

// They all go at the pace of the one that is most held back, which keeps the way back straight.
static Response locks_response(const JointSolver *solver) {
    const JointRows *rows = &solver->rows;
    if (rows->springy_locks)
        return solver->spring;
    Response slowest = {.decay = 1};
    for (uint32_t i = 0; i < rows->lock_count; i++) {
        Response own = hold_response(solver, &rows->locks[i], rows->locks[i].value);
        if (own.decay < slowest.decay)
            slowest = own;
    }
    return slowest;
}

static void solve_locks(JointSolver *solver, Bodies *bodies, bool with_bias) {
    const JointRows *rows = &solver->rows;
    if (rows->lock_count == 0 || (rows->springy_locks && !with_bias))
        return;
    Response response = with_bias ? locks_response(solver) : RIGID;
    double excess[JOINT_MAX_LOCKS];
    for (uint32_t i = 0; i < rows->lock_count; i++)
        excess[i] =
            excess_of(response, row_speed(solver, bodies, &rows->locks[i]), rows->locks[i].value);
    JointPush push = {0};
    for (uint32_t i = 0; i < rows->lock_count; i++) {
        double added = -response.decay * solver->impulses[i];
        for (uint32_t j = 0; j < rows->lock_count; j++)
            added -= solver->lock_masses[i][j] * excess[j];
        solver->impulses[i] += added;
        push_add(&push, &rows->locks[i], added);
    }
    push_bodies(solver, bodies, push);
}

// Brings one of the impulses beside the locks to a new total.
static void set_impulse(JointSolver *solver, Bodies *bodies, uint32_t impulse, double total) {
    double added = total - solver->impulses[impulse];
    if (added == 0)
        return;
    const JointRows *rows = &solver->rows;
    const Freedom *freedom = impulse == IMPULSE_MOTOR ? &solver->drive : &solver->travel;
    JointPush push = {0};
    solver->impulses[impulse] = total;
    push_add(&push, impulse_row(rows, impulse), added);
    for (uint32_t i = 0; i < rows->lock_count; i++) {
        solver->impulses[i] += freedom->reactions[i] * added;
        push_add(&push, &rows->locks[i], freedom->reactions[i] * added);
    }
    push_bodies(solver, bodies, push);
}

static void solve_spring(JointSolver *solver, Bodies *bodies) {
    const Row *row = &solver->rows.travel;
    double excess =
        excess_of(solver->spring, row_speed(solver, bodies, row), row->value - solver->rows.rest);
    double kept = (1 - solver->spring.decay) * solver->impulses[IMPULSE_SPRING];
    set_impulse(solver, bodies, IMPULSE_SPRING, kept - solver->travel.mass * excess);
}

// A motor aims no further than its limit, or the two would build up ever larger opposite impulses.
static double motor_target(const JointSolver *solver) {
    const Joint *joint = solver->joint;
    const JointRows *rows = &solver->rows;
    if (!rows->drives_travel || !joint->has_limits)
        return joint->motor_speed;
    double least = real_min(joint->lower - rows->travel.value, 0) / solver->substep_s;
    double most = real_max(joint->upper - rows->travel.value, 0) / solver->substep_s;
    return real_clamp(joint->motor_speed, least, most);
}

static void solve_motor(JointSolver *solver, Bodies *bodies) {
    double excess = row_speed(solver, bodies, &solver->rows.drive) - motor_target(solver);
    double wanted = solver->impulses[IMPULSE_MOTOR] - solver->drive.mass * excess;
    double most = solver->joint->motor_max * solver->substep_s;
    set_impulse(solver, bodies, IMPULSE_MOTOR, real_clamp(wanted, -most, most));
}

// A limit that is not yet reached allows the speed that just reaches it in this substep.
static void solve_limit(JointSolver *solver, Bodies *bodies, uint32_t impulse, bool with_bias) {
    const Row *row = &solver->rows.travel;
    double inwards = impulse == IMPULSE_LOWER ? 1 : -1;
    double limit = impulse == IMPULSE_LOWER ? solver->joint->lower : solver->joint->upper;
    double room = inwards * (row->value - limit);
    Response response = with_bias ? hold_response(solver, row, real_min(room, 0)) : RIGID;
    double spare_speed =
        inwards * row_speed(solver, bodies, row) + real_max(room, 0) / solver->substep_s;
    double wanted = (1 - response.decay) * inwards * solver->impulses[impulse] -
                    solver->travel.mass * excess_of(response, spare_speed, real_min(room, 0));
    set_impulse(solver, bodies, impulse, inwards * real_max(wanted, 0));
}

void joint_solver_solve(JointSolver *solver, Bodies *bodies, bool with_bias) {
    if (!with_bias)
        joint_solver_follow(solver, bodies);
    solve_locks(solver, bodies, with_bias);
    if (solver->rows.has_spring && with_bias)
        solve_spring(solver, bodies);
    if (solver->rows.has_motor)
        solve_motor(solver, bodies);
    if (solver->rows.has_lower)
        solve_limit(solver, bodies, IMPULSE_LOWER, with_bias);
    if (solver->rows.has_upper)
        solve_limit(solver, bodies, IMPULSE_UPPER, with_bias);
}

void joint_solver_finish(const JointSolver *solver, float impulses[JOINT_IMPULSES]) {
    for (int i = 0; i < JOINT_IMPULSES; i++)
        impulses[i] = (float)real_clamp(solver->impulses[i], -FLT_MAX, FLT_MAX);
}
