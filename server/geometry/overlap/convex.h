// Distance and depth between two convex parts: the exact test that all others defer to.
#pragma once

#include "geometry/shapes/shape.h"

// Parts overlap when they are deeper in each other than this share of the smaller one's
// tolerance_scale. Anything less is touching: it absorbs the rounding in 0.1 + 0.2 and in a quarter
// turn.
#define TOUCH_SHARE 0x1p-20

// Of equally short MTVs, the one nearest to this direction wins: -y, then -x, +x, +y.
// Its slope is no simple fraction, or two moves on a grid could be equally near to it.
#define TIE_DIRECTION ((Vec2){-320 / 1024.0, -973 / 1024.0})

// MTVs are equally short if they differ by less than this share of the touch tolerance.
#define TIE_SHARE 0x1p-4

typedef struct Separation {
    Vec2 normal;     // from b towards a
    double distance; // minus the depth, where they overlap
    Vec2 point;      // where they are nearest or deepest, midway between the surfaces
} Separation;

static inline double touch_tolerance(const Part *a, const Part *b) {
    return TOUCH_SHARE * real_min(a->tolerance_scale, b->tolerance_scale);
}

// The same for whole shapes: one tolerance for all of their parts, so that no seam stands out.
static inline double shapes_tolerance(const Shape *a, const Shape *b) {
    return touch_tolerance(&a->convex, &b->convex);
}

Separation convex_separation(const Part *a, Pose pose_a, const Part *b, Pose pose_b);

// As convex_separation, but quicker, because it leaves out the point.
Separation convex_gap(const Part *a, Pose pose_a, const Part *b, Pose pose_b);

// Where parts that are separated along `normal` meet, midway between the surfaces: one point, or
// two where edges lie against each other, the deeper first. Returns how many.
uint32_t convex_contact_points(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 normal,
                               Vec2 points[2]);

// The deeper of those points, or their middle if they are equally deep.
Vec2 convex_contact_centre(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 normal);

// The greatest dot product of any of the part's points with the unit vector, both in its own frame.
double convex_support(const Part *part, Vec2 direction);

// Half way between the placed part's two ends along the unit vector.
static inline double convex_middle(const Part *part, Pose pose, Vec2 direction) {
    Vec2 own = rot_undo(pose.rot, direction);
    return vec_dot(pose.pos, direction) +
           (convex_support(part, own) - convex_support(part, vec_neg(own))) / 2;
}

// How far `a` must move along the unit vector to be clear of `b`; negative if it could move that
// far back before they touch. False if they meet nowhere on that line.
bool convex_exit_along(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 direction,
                       double *distance);

// An interval of a line, as distances from where `a` stands.
typedef struct LineInterval {
    double enter, exit;
    Vec2 normal; // from b towards a, on entering
} LineInterval;

// Where `a`, moving along the unit vector, is within `distance` of `b`. A negative one is a depth.
bool convex_line_interval(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 direction,
                          double distance, LineInterval *interval);
