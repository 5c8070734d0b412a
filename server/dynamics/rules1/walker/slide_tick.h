// The walkers' part of a tick. They go last, in id order, among solids that have already moved.
#pragma once

#include "world/world.h"

// False if memory runs out.
bool walkers_step(World *world);
