// Walkers: kinematic sprites that slide along solids, climb slopes and steps, and keep to the
// ground. Walking only reads the world; the caller applies the outcome.
#pragma once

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
    Vec2 ground_normal, ground_point;
    WalkHit hits[WALK_MAX_HITS]; // one for each sprite met, the ground too, as they happened
    uint32_t hit_count;
} Walk;

typedef struct WalkOrder {
    Vec2 carry;   // how far its ground has moved it: done first, and not blocked by that ground
    Vec2 by;      // its own move
    bool drop;    // through ledges
    bool in_tick; // others have just moved, and world_pose_before tells from where
} WalkOrder;

// Walks from the sprite's present pose.
Walk walker_walk(World *world, Slot slot, WalkOrder order);

// The settings that a walker of this shape has when the client gives only `up`.
Walker walker_default(const Shape *shape, Vec2 up);
