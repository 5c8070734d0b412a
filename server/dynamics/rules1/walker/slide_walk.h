// One walk under rules 1. It only reads the world; the caller applies the outcome.
#pragma once

#include "dynamics/walker/walk.h"

typedef struct SlideOrder {
    Vec2 carry;   // how far its ground has moved it: done first, and not blocked by that ground
    Vec2 by;      // its own move
    bool drop;    // through ledges
    bool in_tick; // others have just moved, and world_pose_before tells from where
} SlideOrder;

Walk slide_walk(World *world, Slot slot, SlideOrder order);
