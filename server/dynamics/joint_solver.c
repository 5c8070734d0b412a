// Every kind of joint is solved alike, from its rows. The locked rows are solved together, by the
// inverse of their small matrix. A spring, motor or limit then acts along its own row and brings
// with it the reactions that keep the locks as they are. So a joint on its own is exact in one
// pass: a motor turns a flipper about its hinge, and a spring has the frequency that was asked for,
// however far the anchor lies from the centre of mass.
#include "dynamics/joint_solver.h"

#include "geometry/trig.h"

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
// A joint that is far from satisfied closes by at most this many of its spans in a second.
#define CORRECTION_SPANS_PER_S 30.0
// A row that keeps less than this share of its mobility beside the locks only repeats them.
#define INDEPENDENT_SHARE 0x1p-44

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

static double spring_excess(Response spring, double speed, double stretch) {
    return spring.speed_gain * speed + spring.error_gain * stretch;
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
}

// Following the bodies.

static Rot end_rot(const JointEnd *end, Twist moved) {
    return moved.angle == 0 ? end->pose.rot : rot_of(end->angle + moved.angle);
}

// Where the centre of mass is now, from the sprite's position when the tick began.
static Vec2 end_centre(const JointEnd *end, Twist moved) {
    return vec_add(rot_apply(end->pose.rot, end->centre), (Vec2){moved.x, moved.y});
}

static JointFrame frame_now(const JointSolver *solver, const Bodies *bodies) {
    const Joint *joint = solver->joint;
    const JointEnd *a = &solver->a;
    const JointEnd *b = &solver->b;
    Twist moved_a = bodies->moved[a->body];
    Twist moved_b = bodies->moved[b->body];
    Rot rot_a = end_rot(a, moved_a);
    JointFrame frame = {
        .arm_a = rot_apply(rot_a, vec_sub(joint->anchor_a, a->centre)),
        .arm_b = rot_apply(end_rot(b, moved_b), vec_sub(joint->anchor_b, b->centre)),
        .axis = rot_apply(rot_a, solver->axis),
        .angle = (b->angle - a->angle - joint->rest_angle) + moved_b.angle - moved_a.angle,
        .span = solver->span,
    };
    Vec2 anchor_a = vec_add(end_centre(a, moved_a), frame.arm_a);
    Vec2 anchor_b = vec_add(end_centre(b, moved_b), frame.arm_b);
    frame.gap = vec_add(vec_sub(b->pose.pos, a->pose.pos), vec_sub(anchor_b, anchor_a));
    return frame;
}

// The speed along one row that a unit impulse along another brings.
static double mobility(const JointSolver *solver, const Row *one, const Row *other) {
    double inverse_mass = (double)solver->inertia_a.inverse_mass + solver->inertia_b.inverse_mass;
    return inverse_mass * vec_dot(one->direction, other->direction) +
           solver->inertia_a.inverse_moment * one->lever_a * other->lever_a +
           solver->inertia_b.inverse_moment * one->lever_b * other->lever_b;
}

// The mass along a row that has this much mobility left; 0 if that is only rounding.
static double mass_of(const JointSolver *solver, const Row *row, double mobility_left) {
    return mobility_left > INDEPENDENT_SHARE * mobility(solver, row, row) ? 1 / mobility_left : 0;
}

// Inverts the locks' mobilities in place, by Gauss-Jordan. A lock that can do nothing, such as
// the angle between two sprites that never turn, ends up with no mass.
static void find_lock_masses(JointSolver *solver) {
    const Row *locks = solver->rows.locks;
    uint32_t count = solver->rows.lock_count;
    double(*matrix)[JOINT_MAX_LOCKS] = solver->lock_masses;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j <= i; j++)
            matrix[i][j] = matrix[j][i] = mobility(solver, &locks[i], &locks[j]);

    for (uint32_t pivot = 0; pivot < count; pivot++) {
        double mass = mass_of(solver, &locks[pivot], matrix[pivot][pivot]);
        matrix[pivot][pivot] = 1;
        for (uint32_t j = 0; j < count; j++)
            matrix[pivot][j] *= mass;
        for (uint32_t i = 0; i < count; i++) {
            if (i == pivot)
                continue;
            double factor = matrix[i][pivot];
            matrix[i][pivot] = 0;
            for (uint32_t j = 0; j < count; j++)
                matrix[i][j] -= factor * matrix[pivot][j];
        }
    }
}

static Freedom freedom_of(const JointSolver *solver, const Row *row) {
    uint32_t count = solver->rows.lock_count;
    double couplings[JOINT_MAX_LOCKS];
    for (uint32_t i = 0; i < count; i++)
        couplings[i] = mobility(solver, row, &solver->rows.locks[i]);

    Freedom freedom = {0};
    double mobility_left = mobility(solver, row, row);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < count; j++)
            freedom.reactions[i] -= solver->lock_masses[i][j] * couplings[j];
        mobility_left += freedom.reactions[i] * couplings[i];
    }
    freedom.mass = mass_of(solver, row, mobility_left);
    return freedom;
}

static void follow_bodies(JointSolver *solver, const Bodies *bodies) {
    JointFrame frame = frame_now(solver, bodies);
    JointRows *rows = &solver->rows;
    *rows = joint_rows(solver->joint, &frame);
    find_lock_masses(solver);
    if (rows->has_spring || rows->has_upper)
        solver->travel = freedom_of(solver, &rows->travel);
    if (rows->has_motor)
        solver->drive = freedom_of(solver, &rows->drive);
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

void joint_solver_warm_start(JointSolver *solver, Bodies *bodies) {
    follow_bodies(solver, bodies);
    JointPush had = solver->applied;
    JointPush missing = {vec_neg(had.linear), -had.angular_a, -had.angular_b};
    for (uint32_t i = 0; i < JOINT_IMPULSES; i++) {
        const Row *row = impulse_row(&solver->rows, i);
        if (row)
            push_add(&missing, row, solver->impulses[i]);
        else
            solver->impulses[i] = 0;
    }
    push_bodies(solver, bodies, missing);
}

// Solving.

static double row_speed(const JointSolver *solver, const Bodies *bodies, const Row *row) {
    Twist a = bodies->velocity[solver->a.body];
    Twist b = bodies->velocity[solver->b.body];
    Vec2 relative = {(double)b.x - a.x, (double)b.y - a.y};
    return vec_dot(row->direction, relative) + row->lever_b * b.angle - row->lever_a * a.angle;
}

// How fast to take back an error. The pass without bias takes that speed out again.
static double correction_speed(const JointSolver *solver, const Row *row, double error) {
    double most = CORRECTION_SPANS_PER_S * row->span;
    return real_clamp(error * CORRECTION_SHARE / solver->substep_s, -most, most);
}

static void solve_locks(JointSolver *solver, Bodies *bodies, bool with_bias) {
    const JointRows *rows = &solver->rows;
    if (rows->lock_count == 0 || (rows->springy_locks && !with_bias))
        return;
    double excess[JOINT_MAX_LOCKS];
    for (uint32_t i = 0; i < rows->lock_count; i++) {
        const Row *row = &rows->locks[i];
        excess[i] = row_speed(solver, bodies, row);
        if (rows->springy_locks)
            excess[i] = spring_excess(solver->spring, excess[i], row->value);
        else if (with_bias)
            excess[i] = (1 - GIVE_SHARE) * (excess[i] + correction_speed(solver, row, row->value));
    }
    double give = with_bias ? GIVE_SHARE : 0;
    double decay = rows->springy_locks ? solver->spring.decay : give;
    JointPush push = {0};
    for (uint32_t i = 0; i < rows->lock_count; i++) {
        double added = -decay * solver->impulses[i];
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
    double excess = spring_excess(solver->spring, row_speed(solver, bodies, row),
                                  row->value - solver->rows.rest);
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
    double spare_speed = inwards * row_speed(solver, bodies, row);
    if (room > 0)
        spare_speed += room / solver->substep_s;
    else if (with_bias)
        spare_speed += correction_speed(solver, row, room);
    double wanted = inwards * solver->impulses[impulse] - solver->travel.mass * spare_speed;
    if (with_bias)
        wanted *= 1 - GIVE_SHARE;
    set_impulse(solver, bodies, impulse, inwards * real_max(wanted, 0));
}

void joint_solver_solve(JointSolver *solver, Bodies *bodies, bool with_bias) {
    if (!with_bias)
        follow_bodies(solver, bodies);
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
