// The walkers that stand on one that walks between ticks, and those that stand on them.
#pragma once

#include "world/world.h"

typedef struct Rider {
    Slot slot;
    uint32_t carrier; // its index in the list
    Vec2 start;
} Rider;

// The walker itself comes first, and each rider after its carrier.
typedef ARRAY(Rider) Riders;

// Lists them before a walk that goes this way. Here and below, false if memory runs out.
bool riders_find(Riders *riders, World *world, Slot slot, Vec2 way);
// Moves each as far as its carrier has gone since.
bool riders_carry(const Riders *riders, World *world);
