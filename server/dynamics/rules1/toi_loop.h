// Keeps fast bodies from passing through things. The solver has put each body at the end of a
// straight path. Here the crossings on those paths are taken in order of time: the pair is put back
// to that moment, gets its impact, and goes on along new paths, which are searched in turn.
#pragma once

#include "world/world.h"

// For after the solver. It also brings the broad phase's proxies up to date.
bool rules1_continuous_resolve(World *world, Error *error);
