#include "dynamics/rules1/joints/joint_rows.h"

// A line between anchors that is shorter than this share of the span counts as that long.
#define SHORTEST_SWING_SHARE 0.125

// The gap along a direction that is fixed in the world.
static Row row_along(const JointFrame *frame, Vec2 direction) {
    return (Row){.direction = direction,
                 .lever_a = vec_cross(frame->arm_a, direction),
                 .lever_b = vec_cross(frame->arm_b, direction),
                 .value = vec_dot(frame->gap, direction),
                 .span = frame->span};
}

// The gap along a direction that turns with a, whose lever therefore reaches to b's anchor.
static Row row_on_rail(const JointFrame *frame, Vec2 direction) {
    Row row = row_along(frame, direction);
    row.lever_a += vec_cross(frame->gap, direction);
    return row;
}

static Row row_of_distance(const JointFrame *frame) {
    Vec2 direction = vec_unit(frame->gap);
    return row_along(frame, vec_is_zero(direction) ? (Vec2){1, 0} : direction);
}

static Row row_of_angle(const JointFrame *frame) {
    return (Row){.lever_a = 1, .lever_b = 1, .value = frame->angle, .span = 1};
}

static void lock(JointRows *rows, Row row) {
    rows->locks[rows->lock_count++] = row;
}

static void lock_anchors(JointRows *rows, const JointFrame *frame) {
    lock(rows, row_along(frame, (Vec2){1, 0}));
    lock(rows, row_along(frame, (Vec2){0, 1}));
}

static void lock_on_rail(JointRows *rows, const JointFrame *frame) {
    lock(rows, row_on_rail(frame, vec_perp(frame->axis)));
    rows->reach_a = vec_length(vec_add(frame->arm_a, frame->gap));
}

// A sprite that turns also swings the line between the anchors, the more so the shorter it is.
static void add_swing(JointRows *rows, const JointFrame *frame) {
    double distance = real_max(vec_length(frame->gap), SHORTEST_SWING_SHARE * frame->span);
    double swing = 1 + (rows->reach_a + rows->reach_b) / distance;
    rows->reach_a *= swing;
    rows->reach_b *= swing;
}

static void leave_free(JointRows *rows, const Joint *joint, Row travel) {
    rows->travel = rows->drive = travel;
    rows->drives_travel = true;
    rows->has_spring = joint->has_spring;
    rows->has_lower = rows->has_upper = joint->has_limits;
    rows->has_motor = joint->has_motor;
}

static void distance_rows(JointRows *rows, const Joint *joint, const JointFrame *frame) {
    bool slides = joint->has_limits || joint->has_motor;
    if (!slides && joint->length == 0) {
        // A distance of zero has no direction to act in, so it takes both.
        lock_anchors(rows, frame);
        rows->springy_locks = joint->has_spring;
    } else if (!slides && !joint->has_spring) {
        Row rod = row_of_distance(frame);
        rod.value -= joint->length;
        lock(rows, rod);
        add_swing(rows, frame);
    } else {
        leave_free(rows, joint, row_of_distance(frame));
        add_swing(rows, frame);
        rows->rest = joint->length;
        // A rope's ends may pass through each other.
        rows->has_lower = joint->has_limits && joint->lower > 0;
    }
}

JointRows joint_rows(const Joint *joint, const JointFrame *frame) {
    JointRows rows = {.reach_a = vec_length(frame->arm_a), .reach_b = vec_length(frame->arm_b)};
    switch (joint->kind) {
    case JOINT_DISTANCE:
        distance_rows(&rows, joint, frame);
        break;
    case JOINT_REVOLUTE:
        lock_anchors(&rows, frame);
        leave_free(&rows, joint, row_of_angle(frame));
        break;
    case JOINT_PRISMATIC:
        lock_on_rail(&rows, frame);
        lock(&rows, row_of_angle(frame));
        leave_free(&rows, joint, row_on_rail(frame, frame->axis));
        break;
    case JOINT_WELD:
        lock_anchors(&rows, frame);
        lock(&rows, row_of_angle(frame));
        rows.springy_locks = joint->has_spring;
        break;
    case JOINT_WHEEL:
        lock_on_rail(&rows, frame);
        leave_free(&rows, joint, row_on_rail(frame, frame->axis));
        rows.drive = row_of_angle(frame);
        rows.drives_travel = false;
        break;
    }
    return rows;
}
