// Sweeps of one sprite against another, which respect one-way platforms (ledges).
#pragma once

#include "geometry/casts/sweep.h"
#include "world/types.h"

// As shapes_sweep for any two sprites, but a ledge is hit only from its solid side.
bool ledges_sweep(const World *world, Slot a, const Path *path_a, Slot b, const Path *path_b,
                  Hit *hit);

// The first touch of any two sprites on their way through this tick.
bool sprites_first_touch(const World *world, Slot a, Slot b, Hit *hit);
