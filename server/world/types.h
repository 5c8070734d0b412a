// The plain types that every part of world/ shares.
#pragma once

#include "world/rules.h"
#include "world/sprite.h"

typedef struct World World;

// Where a sprite is kept, for as long as it exists. Slots must never decide an order.
typedef uint32_t Slot;
#define NO_SLOT UINT32_MAX

typedef struct WorldSettings {
    const Rules *rules; // never NULL; not hashed
    double rate;        // ticks per second
    Vec2 gravity;
    uint32_t substeps; // in a tick; 0 lets the rate decide
    bool sleep;
    bool gravity_changed; // a mark for the next tick, which wakes everything
    bool field_lost;      // a force field has gone, so the next tick must wake what slept in it
} WorldSettings;

typedef struct Motion {
    double angle;
    Vec2 vel;
    double spin;
} Motion;

// Lets views notice changes. `created` tells a sprite from an earlier one with its id, and
// `edited` grows whenever its traits change. Neither is state.
typedef struct Revision {
    uint64_t created, edited;
} Revision;
