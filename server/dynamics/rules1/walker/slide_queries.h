// Casts, ground tests and depenetration for the character controller of rules 1.
#pragma once

#include "dynamics/walker/walk.h"

typedef struct SlideWalker {
    World *world;
    Slot slot;
    const Shape *shape;
    Pose pose;
    double angle;

    Vec2 up;             // a unit vector, or zero
    double slope_cosine; // of the steepest ground
    double step, snap;
    double tolerance;  // at least its touch tolerance with any other shape
    double foot_depth; // how far it reaches below its position

    bool drop;   // ledges do not stop the walker
    Slot exempt; // a sprite that does not stop the walker
} SlideWalker;

SlideWalker slide_walker_of(World *world, Slot slot, bool drop);

// The first solid that stops a move from where it is.
bool slide_cast(const SlideWalker *walker, Vec2 shift, WalkHit *hit);

static inline bool slide_is_walkable(const SlideWalker *walker, Vec2 normal) {
    return vec_dot(normal, walker->up) >= walker->slope_cosine;
}

// How far a point is above the walker's lowest.
static inline double slide_height_of(const SlideWalker *walker, Vec2 point) {
    return vec_dot(vec_sub(point, walker->pose.pos), walker->up) + walker->foot_depth;
}

// Whether a walker that is at the hit can stand there, and on what normal.
bool slide_ground_normal(const SlideWalker *walker, const WalkHit *hit, Vec2 *normal);

// A short move that leaves every solid that it overlaps, or zero.
Vec2 slide_depenetration(const SlideWalker *walker);

// The next sprite by id, after `after_id`, that has just run into the walker as that went straight
// from `from` to where it is. `push` is how far the walker must go to stay ahead of it.
bool slide_next_push(const SlideWalker *walker, Vec2 from, uint32_t after_id, WalkHit *hit,
                     double *push);
