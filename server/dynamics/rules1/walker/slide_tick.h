// Moves the walkers under rules 1: last in the tick, in id order, among solids that have moved.
#pragma once

#include "world/world.h"

// False if memory runs out.
bool slide_tick(World *world);
