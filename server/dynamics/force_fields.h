// Force fields: sensors that accelerate the dynamic sprites, and the walkers with gravity, in them.
#pragma once

#include "dynamics/velocity.h"

// Finds which fields each sprite is in, and wakes the sleepers whose fields have changed, moved or
// gone. Call it after moves_begin and before contacts_refresh, which forgets removed sprites.
bool force_fields_begin(World *world, Error *error);

// After the commit: wakes the sleepers that a field has reached during the tick.
void force_fields_wake_reached(World *world);

// Whether any field acts on the sprite in this tick.
static inline bool force_fields_act_on(const World *world, Slot slot) {
    return world->field_links.first && world->field_links.first[slot] != NO_INDEX;
}

// The linear and angular acceleration that such a sprite's fields give it throughout this tick, on
// top of gravity. `vel` is its velocity as the tick starts. Call it before the sprite has moved.
Velocity force_fields_acceleration(const World *world, Slot slot, Vec2 vel);
