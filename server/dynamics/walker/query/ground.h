// What a walker can stand on.
#pragma once

#include "dynamics/walker/query/cast.h"

typedef struct Ground {
    CastHit hit;
    Vec2 normal; // of the surface, which differs from the hit's on a step's side or in a wedge
} Ground;

// Whether a walker that is at `ground->hit` can stand there. Sets `ground->normal` if so.
bool ground_supports(Character *character, Ground *ground);

// Moves the walker down on to the ground, if there is any within `depth`.
bool ground_snap(Character *character, double depth, Ground *ground);

// What the walker stands on or is wedged in, where it is.
bool ground_find(Character *character, Ground *ground);

// The velocity of a sprite's material at a point, with what `to` is about to do.
Vec2 ground_velocity(const World *world, Slot slot, Vec2 point);

// The velocity with which a conveyor's surface slides, where it has this normal.
static inline Vec2 ground_surface_velocity(const World *world, Slot slot, Vec2 normal) {
    return vec_scale(vec_perp(normal), world_profile(world, slot)->surface_speed);
}
