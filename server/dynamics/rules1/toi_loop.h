// Keeps fast bodies from passing through things. The solver has put each body at the end of a
// straight path. Here the crossings on those paths are taken in order of time: the pair is put back
// to that moment, gets its impact, and goes on along new paths, which are searched in turn.
#pragma once

#include "world/world.h"

// The pairs must be up to date. False if memory runs out.
bool continuous_resolve(World *world);
