// Vectors, rotations, poses and boxes, in doubles. Only + - * / and sqrt are used, because only
// those round the same way on every machine.
#pragma once

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846

typedef struct Vec2 {
    double x, y;
} Vec2;

typedef struct Rot {
    double cos, sin;
} Rot;

typedef struct Pose {
    Vec2 pos;
    Rot rot;
} Pose;

typedef struct Box {
    Vec2 min, max;
} Box;

#define ROT_NONE ((Rot){1, 0})
#define POSE_ORIGIN ((Pose){{0, 0}, {1, 0}})

static inline double real_min(double a, double b) {
    return a < b ? a : b;
}

static inline double real_max(double a, double b) {
    return a > b ? a : b;
}

static inline double real_clamp(double value, double low, double high) {
    return real_min(real_max(value, low), high);
}

static inline Vec2 vec_add(Vec2 a, Vec2 b) {
    return (Vec2){a.x + b.x, a.y + b.y};
}

static inline Vec2 vec_sub(Vec2 a, Vec2 b) {
    return (Vec2){a.x - b.x, a.y - b.y};
}

static inline Vec2 vec_neg(Vec2 v) {
    return (Vec2){-v.x, -v.y};
}

static inline Vec2 vec_scale(Vec2 v, double factor) {
    return (Vec2){v.x * factor, v.y * factor};
}

static inline Vec2 vec_add_scaled(Vec2 a, Vec2 b, double factor) {
    return (Vec2){a.x + b.x * factor, a.y + b.y * factor};
}

static inline Vec2 vec_lerp(Vec2 a, Vec2 b, double fraction) {
    return vec_add_scaled(a, vec_sub(b, a), fraction);
}

static inline double vec_dot(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static inline double vec_cross(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

// A quarter turn from +x towards +y.
static inline Vec2 vec_perp(Vec2 v) {
    return (Vec2){-v.y, v.x};
}

static inline double vec_length(Vec2 v) {
    return sqrt(vec_dot(v, v));
}

static inline bool vec_equal(Vec2 a, Vec2 b) {
    return a.x == b.x && a.y == b.y;
}

static inline bool vec_is_zero(Vec2 v) {
    return v.x == 0 && v.y == 0;
}

// Zero for a vector too short to have a length.
static inline Vec2 vec_unit(Vec2 v) {
    double length = vec_length(v);
    return length > 0 ? (Vec2){v.x / length, v.y / length} : (Vec2){0, 0};
}

// Shortened to this length, if it is longer.
static inline Vec2 vec_capped(Vec2 v, double length) {
    return vec_dot(v, v) > length * length ? vec_scale(vec_unit(v), length) : v;
}

static inline Vec2 rot_apply(Rot rot, Vec2 v) {
    return (Vec2){rot.cos * v.x - rot.sin * v.y, rot.sin * v.x + rot.cos * v.y};
}

static inline Vec2 rot_undo(Rot rot, Vec2 v) {
    return (Vec2){rot.cos * v.x + rot.sin * v.y, rot.cos * v.y - rot.sin * v.x};
}

static inline Vec2 pose_apply(Pose pose, Vec2 local) {
    return vec_add(pose.pos, rot_apply(pose.rot, local));
}

static inline Vec2 pose_undo(Pose pose, Vec2 point) {
    return rot_undo(pose.rot, vec_sub(point, pose.pos));
}

// `local`, which is given in `frame`, as seen from outside it.
static inline Pose pose_within(Pose frame, Pose local) {
    Vec2 turned = rot_apply(frame.rot, (Vec2){local.rot.cos, local.rot.sin});
    return (Pose){pose_apply(frame, local.pos), {turned.x, turned.y}};
}

// `pose` as seen from `frame`.
static inline Pose pose_relative(Pose frame, Pose pose) {
    Vec2 turned = rot_undo(frame.rot, (Vec2){pose.rot.cos, pose.rot.sin});
    return (Pose){pose_undo(frame, pose.pos), {turned.x, turned.y}};
}

static inline Box box_around(Vec2 centre, Vec2 half) {
    return (Box){vec_sub(centre, half), vec_add(centre, half)};
}

static inline Box box_grow(Box box, double margin) {
    return (Box){{box.min.x - margin, box.min.y - margin},
                 {box.max.x + margin, box.max.y + margin}};
}

static inline Box box_union(Box a, Box b) {
    return (Box){{real_min(a.min.x, b.min.x), real_min(a.min.y, b.min.y)},
                 {real_max(a.max.x, b.max.x), real_max(a.max.y, b.max.y)}};
}

// The box around all that a box passes as it moves.
static inline Box box_swept(Box box, Vec2 shift) {
    return box_union(box, (Box){vec_add(box.min, shift), vec_add(box.max, shift)});
}

// Boxes that only touch count.
static inline bool box_meets(Box a, Box b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y;
}

// The box around a local box that is placed at `pose`.
static inline Box box_placed(Box local, Pose pose) {
    Vec2 half = vec_scale(vec_sub(local.max, local.min), 0.5);
    double cos = fabs(pose.rot.cos);
    double sin = fabs(pose.rot.sin);
    return box_around(pose_apply(pose, vec_add(local.min, half)),
                      (Vec2){cos * half.x + sin * half.y, sin * half.x + cos * half.y});
}
