// Keeps a joint's rows, and the masses along them, up with its bodies as they move.
#include "dynamics/rules1/joints/joint_solver.h"

#include "geometry/trig.h"

// A row that keeps less than this share of its mobility beside the locks only repeats them.
#define INDEPENDENT_SHARE 0x1p-44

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

void joint_solver_follow(JointSolver *solver, const Bodies *bodies) {
    solver->inertia_a = body_inertia(bodies, solver->a.body);
    solver->inertia_b = body_inertia(bodies, solver->b.body);
    JointFrame frame = frame_now(solver, bodies);
    JointRows *rows = &solver->rows;
    *rows = joint_rows(solver->joint, &frame);
    find_lock_masses(solver);
    if (rows->has_spring || rows->has_upper)
        solver->travel = freedom_of(solver, &rows->travel);
    if (rows->has_motor)
        solver->drive = freedom_of(solver, &rows->drive);
}
