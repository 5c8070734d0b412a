// What a walker can find out about the solids round it. Every answer is the same whatever order
// the index offers them in.
#pragma once

#include "dynamics/walker/walker.h"

typedef struct Walking {
    World *world;
    Slot slot;
    const Shape *shape;
    Pose pose;
    double angle;

    Vec2 up;             // a unit vector, or zero
    double slope_cosine; // of the steepest ground
    double step, snap;
    double tolerance; // at least its touch tolerance with any other shape
    double sole;      // how far it reaches below its position

    bool drop;   // ledges do not stop it
    Slot exempt; // nor does this sprite
} Walking;

// The shape's box in a frame whose x lies along the unit vector. Empty if that is zero.
static inline Box shape_bounds_along(const Shape *shape, Vec2 direction) {
    return vec_is_zero(direction) ? (Box){0}
                                  : shape_turned_bounds(shape, (Rot){direction.x, -direction.y});
}

Walking walking_start(World *world, Slot slot, bool drop);

// The first solid that stops a move from where it is.
bool walking_cast(const Walking *walking, Vec2 shift, WalkHit *hit);

static inline bool walking_can_stand_on(const Walking *walking, Vec2 normal) {
    return vec_dot(normal, walking->up) >= walking->slope_cosine;
}

// How far a point is above the walker's lowest.
static inline double walking_height_of(const Walking *walking, Vec2 point) {
    return vec_dot(vec_sub(point, walking->pose.pos), walking->up) + walking->sole;
}

// Whether a walker that is at the hit can stand there, and on what normal.
bool walking_footing(const Walking *walking, const WalkHit *hit, Vec2 *normal);

// A short move that leaves every solid that it overlaps, or zero.
Vec2 walking_way_out(const Walking *walking);

// The next sprite by id, after `after_id`, that has just run into the walker as that went straight
// from `from` to where it is. `push` is how far the walker must go to stay ahead of it.
bool walking_next_shove(const Walking *walking, Vec2 from, uint32_t after_id, WalkHit *hit,
                        double *push);
