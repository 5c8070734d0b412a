// Poses are doubles and lanes are floats, so the gap and the angle are worked out here, and the
// kernel only adds what moves within the tick. Impulses are kept in the places that rules 1 gave
// them, so a snapshot that is carried forward keeps its warm start.
#include "dynamics/joints/joint_lane.h"

#include <float.h>

// A line between anchors that is shorter than this share of the span counts as that long.
#define SHORTEST_SWING_SHARE 0.125F

// Where a Joint keeps each impulse. The locks come first; a joint with three has nothing else.
enum {
    IMPULSE_SPRING = 2,
    IMPULSE_MOTOR,
    IMPULSE_LOWER,
    IMPULSE_UPPER,
};

static double spring_rest(const Joint *joint) {
    double usual = joint->kind == JOINT_DISTANCE ? joint->length : 0;
    return joint->has_spring ? optional_or(joint->spring_target, usual) : usual;
}

uint32_t joint_form_of(const Joint *joint) {
    const uint32_t pin = LOCKS_FIRST | LOCKS_SECOND;
    const uint32_t rail = LOCKS_FIRST | ANGLE_IS_SECOND | AXIS_TURNS_WITH_A;
    bool slides = joint->has_limits || joint->has_motor;
    uint32_t drive = joint->has_spring ? HAS_DRIVE | HAS_SPRING : slides ? HAS_DRIVE : 0;
    uint32_t springy = joint->has_spring ? HAS_DRIVE | LOCKS_ARE_SPRINGS : 0;
    switch (joint->kind) {
    case JOINT_DISTANCE:
        // A distance of zero has no direction to act in, so it takes both.
        if (!slides && spring_rest(joint) == 0)
            return pin | springy;
        return ANGLE_IS_SECOND | AXIS_FOLLOWS_GAP | (drive ? drive : LOCKS_THIRD);
    case JOINT_REVOLUTE:
        return pin | drive;
    case JOINT_PRISMATIC:
        return rail | LOCKS_SECOND | drive;
    case JOINT_WHEEL:
        return rail | MOTOR_DRIVES_SECOND | drive;
    default:
        return pin | LOCKS_THIRD | springy;
    }
}

// Where a locked row's impulse is kept: x before y for a pin, and a rod's in the first place.
static uint32_t place_of_lock(uint32_t form, uint32_t row) {
    if (form & ANGLE_IS_SECOND)
        return form & AXIS_FOLLOWS_GAP ? 0 : row;
    return row < 2 ? 1 - row : row;
}

static float finite_or_zero(float value) {
    return fabsf(value) <= FLT_MAX ? value : 0;
}

static void clear_drives(JointDrives *drives, uint32_t lane) {
    drives->speed_gain[lane] = drives->error_gain[lane] = drives->decay[lane] = 0;
    drives->spring_max[lane] = drives->motor_speed[lane] = drives->motor_max[lane] = 0;
    drives->lower[lane] = -INFINITY;
    drives->upper[lane] = INFINITY;
    drives->spring[lane] = drives->motor[lane] = 0;
    drives->lower_impulse[lane] = drives->upper_impulse[lane] = 0;
}

void joint_lane_clear(JointGroup *group, JointDrives *drives, uint32_t lane) {
    group->body_a[lane] = group->body_b[lane] = group->form[lane] = 0;
    group->inverse_moment_a[lane] = group->inverse_moment_b[lane] = 0;
    for (int i = 0; i < 2; i++)
        group->arm_a[i][lane] = group->arm_b[i][lane] = group->gap[i][lane] =
            group->first_axis[i][lane] = 0;
    for (int row = 0; row < JOINT_ROWS; row++)
        group->impulses[row][lane] = 0;
    group->angle[lane] = group->rest_length[lane] = group->strain_per_impulse[lane] = 0;
    group->span[lane] = 1;
    if (drives)
        clear_drives(drives, lane);
}

// A spring's force is best taken where the substep starts, which loses no energy, but a stiff one
// is only stable if it is taken where the substep ends. `lookahead` goes from one to the other.
static void write_spring(const Joint *joint, double substep_s, JointDrives *drives, uint32_t lane) {
    double phase = 2 * PI * joint->spring_hz * substep_s;
    double stiffness = phase * phase;
    double lookahead = 4 * stiffness / (1 + 4 * stiffness);
    double drag = 2 * joint->spring_damping * phase + lookahead * stiffness;
    double decay = 1 / (1 + drag);
    drives->speed_gain[lane] = (float)(drag * decay);
    drives->error_gain[lane] = (float)(stiffness * decay / substep_s);
    drives->decay[lane] = (float)decay;
    drives->spring_max[lane] =
        (float)real_min(optional_or(joint->spring_max, INFINITY) * substep_s, FLT_MAX);
}

// Also adds the drives' impulses to those of their rows.
static void write_drives(const Solver *solver, const Joint *joint, JointGroup *group,
                         JointDrives *drives, uint32_t lane) {
    uint32_t form = group->form[lane];
    float scale = 1 / solver->refinement;
    if (joint->has_spring)
        write_spring(joint, solver->substep_s, drives, lane);
    if (form & LOCKS_ARE_SPRINGS)
        return;
    if (form & HAS_SPRING)
        drives->spring[lane] = scale * joint->impulses[IMPULSE_SPRING];
    if (joint->has_motor) {
        drives->motor_speed[lane] = (float)joint->motor_speed;
        drives->motor_max[lane] = (float)real_min(joint->motor_max * solver->substep_s, FLT_MAX);
        drives->motor[lane] = scale * joint->impulses[IMPULSE_MOTOR];
    }
    // A rope's ends may pass through each other.
    if (joint->has_limits && (joint->kind != JOINT_DISTANCE || joint->lower > 0)) {
        drives->lower[lane] = (float)(joint->lower - spring_rest(joint));
        drives->lower_impulse[lane] = scale * joint->impulses[IMPULSE_LOWER];
    }
    if (joint->has_limits) {
        drives->upper[lane] = (float)(joint->upper - spring_rest(joint));
        drives->upper_impulse[lane] = -scale * joint->impulses[IMPULSE_UPPER];
    }
    group->impulses[2][lane] +=
        drives->spring[lane] + (drives->lower_impulse[lane] - drives->upper_impulse[lane]);
    group->impulses[form & MOTOR_DRIVES_SECOND ? 1 : 2][lane] += drives->motor[lane];
}

// One of a joint's sprites as the tick begins.
typedef struct JointEnd {
    Pose pose;
    double angle;
    Vec2 arm;    // from the centre of mass to the anchor
    Vec2 anchor; // from the sprite's position
    float reach; // the arm's length, or 0 if the joint cannot turn the sprite
    float size;
} JointEnd;

static inline JointEnd end_of(const World *world, Slot slot, Vec2 anchor) {
    const Sprites *sprites = &world->sprites;
    const MassData *mass_data = &sprites->mass_data[slot];
    // Only kinematic sprites have moved so far.
    const Move *move = world_flags(world, slot) & IS_DYNAMIC ? NULL : world_move(world, slot);
    Pose pose = move ? move->pose : sprites->pose[slot];
    Vec2 arm = rot_apply(pose.rot, vec_sub(anchor, mass_data->pivot));
    return (JointEnd){pose,
                      move ? move->motion.angle : sprites->motion[slot].angle,
                      arm,
                      rot_apply(pose.rot, anchor),
                      mass_data->inverse_moment > 0 ? sqrtf((float)vec_dot(arm, arm)) : 0,
                      mass_data->size};
}

static inline void write_vector(float to[2][GROUP], uint32_t lane, Vec2 vector) {
    to[0][lane] = (float)vector.x;
    to[1][lane] = (float)vector.y;
}

static float span_of(const Joint *joint, const JointEnd *a, const JointEnd *b) {
    double length = joint->kind == JOINT_DISTANCE ? joint->length : 0;
    if (joint->has_limits)
        length = real_min(length, fabs(joint->upper));
    return (float)length + (a->size < b->size ? a->size : b->size) + a->reach + b->reach;
}

static JointLeverage leverage_of(const JointGroup *group, uint32_t lane, const JointEnd *a,
                                 const JointEnd *b, Vec2 gap) {
    uint32_t form = group->form[lane];
    Vec2 impulse = {group->impulses[0][lane],
                    group->impulses[form & ANGLE_IS_SECOND ? 2 : 1][lane]};
    JointLeverage leverage = {a->reach, b->reach, (float)vec_length(impulse)};
    if (form & AXIS_TURNS_WITH_A)
        leverage.reach_a = (float)vec_length(vec_add(a->arm, gap));
    if (form & AXIS_FOLLOWS_GAP) {
        // A sprite that turns also swings the line between the anchors, the more the shorter it is.
        double length = real_max(vec_length(gap), SHORTEST_SWING_SHARE * group->span[lane]);
        float swing = (float)(1 + (a->reach + b->reach) / length);
        leverage.reach_a *= swing;
        leverage.reach_b *= swing;
    }
    return leverage;
}

JointLeverage joint_lane_write(const Solver *solver, const JointRecord *record, JointGroup *group,
                               JointDrives *drives, uint32_t lane) {
    const Joint *joint = &record->joint;
    uint32_t form = group->form[lane];
    JointEnd a = end_of(solver->world, record->slots[0], joint->anchor_a);
    JointEnd b = end_of(solver->world, record->slots[1], joint->anchor_b);
    Vec2 gap = vec_add(vec_sub(b.pose.pos, a.pose.pos), vec_sub(b.anchor, a.anchor));
    write_vector(group->arm_a, lane, a.arm);
    write_vector(group->arm_b, lane, b.arm);
    write_vector(group->gap, lane, gap);
    write_vector(group->first_axis, lane,
                 form & AXIS_TURNS_WITH_A ? rot_apply(a.pose.rot, vec_unit(joint->axis))
                                          : (Vec2){1, 0});
    double rest = spring_rest(joint);
    bool rests_along = form & ANGLE_IS_SECOND;
    group->rest_length[lane] = rests_along ? (float)rest : 0;
    group->angle[lane] = (float)(b.angle - a.angle - joint->rest_angle - (rests_along ? 0 : rest));
    group->span[lane] = span_of(joint, &a, &b);

    float scale = 1 / solver->refinement;
    for (uint32_t row = 0; row < JOINT_ROWS; row++)
        group->impulses[row][lane] =
            form & (LOCKS_FIRST << row) ? scale * joint->impulses[place_of_lock(form, row)] : 0;
    if (drives)
        clear_drives(drives, lane);
    if (drives && (form & HAS_DRIVE))
        write_drives(solver, joint, group, drives, lane);
    return leverage_of(group, lane, &a, &b, gap);
}

void joint_lane_read(const Solver *solver, const JointGroup *group, const JointDrives *drives,
                     uint32_t lane, JointResult *result) {
    uint32_t form = group->form[lane];
    float impulses[JOINT_IMPULSES] = {0};
    if (form & HAS_DRIVE) {
        impulses[IMPULSE_SPRING] = drives->spring[lane];
        impulses[IMPULSE_MOTOR] = drives->motor[lane];
        impulses[IMPULSE_LOWER] = drives->lower_impulse[lane];
        impulses[IMPULSE_UPPER] = -drives->upper_impulse[lane];
    }
    for (uint32_t row = 0; row < JOINT_ROWS; row++)
        if (form & (LOCKS_FIRST << row))
            impulses[place_of_lock(form, row)] = group->impulses[row][lane];
    // An impulse that has overflowed would never recover, so it starts again from nothing.
    for (int i = 0; i < JOINT_IMPULSES; i++)
        result->impulses[i] = finite_or_zero(solver->refinement * impulses[i]);
    float rate = (float)solver->world->settings.rate;
    result->force = finite_or_zero(rate * group->total_linear[lane]);
    result->torque = finite_or_zero(rate * group->total_angular[lane]);
}
