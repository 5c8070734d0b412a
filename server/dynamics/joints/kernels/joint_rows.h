// A joint's rows in lanes: where they point now, how fast they change, and impulses along them.
#pragma once

#include "dynamics/joints/joint_groups.h"
#include "dynamics/solver/kernels/body_pair.h"

#define LOAD(field) lanes_load(group->field + lane)
#define STORE(field, value) lanes_store(group->field + lane, value)
#define IS(flag) lanes_have_flag(group->form + lane, flag)

// One value for each row.
typedef struct Rows {
    Lanes first, second, third;
} Rows;

// The same three, by what they mean.
typedef struct Coordinates {
    Lanes across, along, angle;
} Coordinates;

// An impulse on b at its centre of mass, the opposite one on a, and an angular impulse on each.
typedef struct Push {
    Lanes x, y, angular_a, angular_b;
} Push;

LANES_INLINE Rows rows_of(const JointGroup *group, int lane, Coordinates values) {
    Mask swapped = IS(ANGLE_IS_SECOND);
    return (Rows){values.across, lanes_select(swapped, values.angle, values.along),
                  lanes_select(swapped, values.along, values.angle)};
}

LANES_INLINE Coordinates coordinates_of(const JointGroup *group, int lane, Rows values) {
    Mask swapped = IS(ANGLE_IS_SECOND);
    return (Coordinates){values.first, lanes_select(swapped, values.third, values.second),
                         lanes_select(swapped, values.second, values.third)};
}

LANES_INLINE Rows rows_load(const float values[JOINT_ROWS][GROUP], int lane) {
    return (Rows){lanes_load(values[0] + lane), lanes_load(values[1] + lane),
                  lanes_load(values[2] + lane)};
}

LANES_INLINE void rows_store(float values[JOINT_ROWS][GROUP], int lane, Rows rows) {
    lanes_store(values[0] + lane, rows.first);
    lanes_store(values[1] + lane, rows.second);
    lanes_store(values[2] + lane, rows.third);
}

LANES_INLINE Rows row_speeds(const JointGroup *group, int lane, const BodyPair *pair) {
    Lanes x = pair->b.x - pair->a.x;
    Lanes y = pair->b.y - pair->a.y;
    Lanes across = (y * LOAD(axis_x) - x * LOAD(axis_y)) +
                   (pair->b.z * LOAD(levers_b[0]) - pair->a.z * LOAD(levers_a[0]));
    Lanes along = (x * LOAD(axis_x) + y * LOAD(axis_y)) +
                  (pair->b.z * LOAD(levers_b[1]) - pair->a.z * LOAD(levers_a[1]));
    return rows_of(group, lane, (Coordinates){across, along, pair->b.z - pair->a.z});
}

LANES_INLINE Push push_along(const JointGroup *group, int lane, Rows impulses) {
    Coordinates by = coordinates_of(group, lane, impulses);
    return (Push){by.along * LOAD(axis_x) - by.across * LOAD(axis_y),
                  by.along * LOAD(axis_y) + by.across * LOAD(axis_x),
                  by.across * LOAD(levers_a[0]) + by.along * LOAD(levers_a[1]) + by.angle,
                  by.across * LOAD(levers_b[0]) + by.along * LOAD(levers_b[1]) + by.angle};
}

LANES_INLINE Push push_less(Push one, Push other) {
    return (Push){one.x - other.x, one.y - other.y, one.angular_a - other.angular_a,
                  one.angular_b - other.angular_b};
}

LANES_INLINE void push_apply(const JointGroup *group, int lane, BodyPair *pair, Push push) {
    body_pair_push(pair, push.x, push.y);
    pair->a.z -= LOAD(inverse_moment_a) * push.angular_a;
    pair->b.z += LOAD(inverse_moment_b) * push.angular_b;
}

typedef struct Vector {
    Lanes x, y;
} Vector;

// A rotation less the identity: the cosine minus 1, and the sine. That keeps a small turn exact.
LANES_INLINE Vector turn_by(Lanes angle) {
    const float rounder = 0x1.8p23F;
    Lanes turns = (angle * (float)(0.5 / PI) + rounder) - rounder;
    Lanes half = lanes_clamp(0.5F * angle - turns * (float)PI, lanes_of(-1.6F), lanes_of(1.6F));
    Lanes square = half * half;
    Lanes fourth = square * square;
    Lanes odd = (-1.0F / 6 + square * (1.0F / 120)) +
                fourth * ((-1.0F / 5040 + square * (1.0F / 362880)) - fourth * (1.0F / 39916800));
    Lanes even = (-1.0F / 2 + square * (1.0F / 24)) +
                 fourth * ((-1.0F / 720 + square * (1.0F / 40320)) - fourth * (1.0F / 3628800));
    Lanes sine = half + half * square * odd;
    return (Vector){-2 * sine * sine, 2 * sine * (1 + square * even)};
}

LANES_INLINE Vector vector_load(const float values[2][GROUP], int lane) {
    return (Vector){lanes_load(values[0] + lane), lanes_load(values[1] + lane)};
}

// How far a turn moves the tip of a vector.
LANES_INLINE Vector swing_of(Vector turn, Vector vector) {
    return (Vector){turn.x * vector.x - turn.y * vector.y, turn.y * vector.x + turn.x * vector.y};
}

LANES_INLINE Vector axis_now(const JointGroup *group, int lane, uint32_t forms, Vector turn_a,
                             Vector gap) {
    Vector axis = vector_load(group->first_axis, lane);
    Vector swing = swing_of(turn_a, axis);
    axis.x += lanes_keep(IS(AXIS_TURNS_WITH_A), swing.x);
    axis.y += lanes_keep(IS(AXIS_TURNS_WITH_A), swing.y);
    if (!(forms & AXIS_FOLLOWS_GAP))
        return axis;
    Lanes length = lanes_sqrt(gap.x * gap.x + gap.y * gap.y);
    Mask follows = IS(AXIS_FOLLOWS_GAP) & (length > 0);
    return (Vector){lanes_select(follows, gap.x / length, axis.x),
                    lanes_select(follows, gap.y / length, axis.y)};
}

// Brings the axis, the levers and the errors to where the bodies have moved.
LANES_INLINE void rows_follow(JointGroup *group, int lane, uint32_t forms, const BodyPair *moved) {
    Vector turn_a = turn_by(moved->a.z);
    Vector arm_a = vector_load(group->arm_a, lane);
    Vector arm_b = vector_load(group->arm_b, lane);
    Vector swing_a = swing_of(turn_a, arm_a);
    Vector swing_b = swing_of(turn_by(moved->b.z), arm_b);
    Vector gap = {LOAD(gap[0]) + ((moved->b.x - moved->a.x) + (swing_b.x - swing_a.x)),
                  LOAD(gap[1]) + ((moved->b.y - moved->a.y) + (swing_b.y - swing_a.y))};
    Vector axis = axis_now(group, lane, forms, turn_a, gap);
    // A rail turns with a, so a's lever reaches to b's anchor.
    arm_a.x += swing_a.x + lanes_keep(IS(AXIS_TURNS_WITH_A), gap.x);
    arm_a.y += swing_a.y + lanes_keep(IS(AXIS_TURNS_WITH_A), gap.y);
    arm_b.x += swing_b.x;
    arm_b.y += swing_b.y;
    STORE(axis_x, axis.x);
    STORE(axis_y, axis.y);
    STORE(levers_a[0], arm_a.x * axis.x + arm_a.y * axis.y);
    STORE(levers_b[0], arm_b.x * axis.x + arm_b.y * axis.y);
    STORE(levers_a[1], arm_a.x * axis.y - arm_a.y * axis.x);
    STORE(levers_b[1], arm_b.x * axis.y - arm_b.y * axis.x);
    Coordinates errors = {gap.y * axis.x - gap.x * axis.y,
                          (gap.x * axis.x + gap.y * axis.y) - LOAD(rest_length),
                          LOAD(angle) + (moved->b.z - moved->a.z)};
    rows_store(group->errors, lane, rows_of(group, lane, errors));
}

// A row as a direction in the bodies' velocities. Its linear part is in the axis's frame.
typedef struct Row {
    Lanes across, along, lever_a, lever_b;
} Row;

// The speed along one row that a unit impulse along another brings.
LANES_INLINE Lanes mobility_of(const JointGroup *group, int lane, Lanes linear, Row one,
                               Row other) {
    return linear * (one.across * other.across + one.along * other.along) +
           (LOAD(inverse_moment_a) * one.lever_a * other.lever_a +
            LOAD(inverse_moment_b) * one.lever_b * other.lever_b);
}

LANES_INLINE Row row_less(Row row, Lanes factor, Row other) {
    return (Row){row.across - factor * other.across, row.along - factor * other.along,
                 row.lever_a - factor * other.lever_a, row.lever_b - factor * other.lever_b};
}

// Finds L and D by making each row orthogonal to the locks before it (Gram-Schmidt). Each mobility
// is then a sum of squares, so floats suffice even for a small body on a long arm.
LANES_INLINE void rows_factorise(JointGroup *group, JointDrives *drives, int lane, uint32_t forms,
                                 Lanes linear) {
    const Lanes one = lanes_of(1);
    const Lanes zero = lanes_of(0);
    Rows along = rows_of(group, lane, (Coordinates){zero, one, zero});
    Rows a = rows_of(group, lane, (Coordinates){LOAD(levers_a[0]), LOAD(levers_a[1]), one});
    Rows b = rows_of(group, lane, (Coordinates){LOAD(levers_b[0]), LOAD(levers_b[1]), one});
    Row first = {one, zero, a.first, b.first};
    Row second = {zero, along.second, a.second, b.second};
    Rows masses = {.third = zero};
    Rows factors = {.second = zero, .third = zero};
    masses.first =
        lanes_keep(IS(LOCKS_FIRST), lanes_inverse(mobility_of(group, lane, linear, first, first)));
    factors.first = masses.first * mobility_of(group, lane, linear, first, second);
    second = row_less(second, factors.first, first);
    masses.second = lanes_inverse(mobility_of(group, lane, linear, second, second));
    if (forms & (LOCKS_THIRD | HAS_DRIVE)) {
        Row third = {zero, along.third, a.third, b.third};
        factors.second = masses.first * mobility_of(group, lane, linear, first, third);
        third = row_less(third, factors.second, first);
        Lanes coupling = mobility_of(group, lane, linear, second, third);
        factors.third = lanes_keep(IS(LOCKS_SECOND), masses.second * coupling);
        third = row_less(third, factors.third, second);
        Lanes mobility = mobility_of(group, lane, linear, third, third);
        masses.third = lanes_inverse(mobility);
        if (forms & HAS_DRIVE) {
            lanes_store(drives->mobility + lane, mobility);
            lanes_store(drives->coupling + lane,
                        lanes_select(IS(MOTOR_DRIVES_SECOND), coupling, mobility));
        }
    }
    rows_store(group->masses, lane, masses);
    rows_store(group->factors, lane, factors);
}

// Adds to impulses along the orthogonal rows the reactions that leave the locks before them as
// they are. The result is along the true rows.
LANES_INLINE Rows with_reactions(const JointGroup *group, int lane, Rows impulses) {
    Lanes second = impulses.second - LOAD(factors[2]) * impulses.third;
    return (Rows){impulses.first - LOAD(factors[0]) * second - LOAD(factors[1]) * impulses.third,
                  second, impulses.third};
}
