// A sprite's velocity during a tick, as dynamic bodies feel it.
#pragma once

#include "base/limits.h"
#include "world/internal.h"

typedef struct Velocity {
    Vec2 linear;
    double spin;
} Velocity;

Velocity velocity_of(const World *world, Slot slot);

// A walker's vel without the fall that only keeps it on its ground, if it has one.
Vec2 velocity_off_ground(const World *world, Slot slot, Vec2 vel);
// Applies max_speed to the velocities that calls have given to dynamic sprites.
void velocities_cap_edited(World *world);

// A speed below this many sizes a second is none. Left to fade, it would end as a slow denormal.
#define STILL_SIZES_PER_S 0x1p-40

static inline double tidy_speed(double speed, double least) {
    // Anything that is not a number fails the comparison too.
    return fabs(speed) > least ? (float)real_clamp(speed, -LIMIT_COORDINATE, LIMIT_COORDINATE) : 0;
}

// Keeps a dynamic sprite within its own speed limit and the range, and rounds it as the solver
// would.
static inline void velocity_set(World *world, Slot slot, Velocity velocity) {
    Sprites *sprites = &world->sprites;
    if (world_flags(world, slot) & HAS_MAX_SPEED) {
        double speed = vec_length(velocity.linear);
        if (speed > world_profile(world, slot)->max_speed)
            velocity.linear =
                vec_scale(velocity.linear, world_profile(world, slot)->max_speed / speed);
    }
    double least = STILL_SIZES_PER_S * sprites->mass_data[slot].size;
    sprites->motion[slot].vel =
        (Vec2){tidy_speed(velocity.linear.x, least), tidy_speed(velocity.linear.y, least)};
    sprites->motion[slot].spin = tidy_speed(velocity.spin, STILL_SIZES_PER_S);
}
