// What a walk is asked to do, and its outcome.
#pragma once

#include "base/limits.h"
#include "geometry/casts/sweep.h"
#include "world/world.h"

enum {
    WALK_MAX_HITS = 16,
};

typedef struct WalkHit {
    Slot slot;
    Hit hit;      // the normal points at the walker; the fraction is of the whole move
    bool lasting; // the walker still rests against it at the end
} WalkHit;

typedef struct Walk {
    Vec2 pos;
    Slot ground; // or NO_SLOT
    Vec2 ground_normal, ground_vel;
    WalkHit hits[WALK_MAX_HITS]; // one for each sprite met, the ground too, as they happened
    uint32_t hit_count;
} Walk;

typedef struct WalkOrder {
    Vec2 by;
    bool drop; // through ledges
} WalkOrder;

static inline bool position_is_in_range(Vec2 pos) {
    return fabs(pos.x) <= LIMIT_COORDINATE && fabs(pos.y) <= LIMIT_COORDINATE;
}

// The shape's box in a frame whose x lies along the unit vector. Empty if that is zero.
static inline Box shape_bounds_along(const Shape *shape, Vec2 direction) {
    return vec_is_zero(direction) ? (Box){0}
                                  : shape_turned_bounds(shape, (Rot){direction.x, -direction.y});
}
