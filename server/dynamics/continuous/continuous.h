// Continuous collision: keeps bodies from passing through things, whether by speed or by force.
#pragma once

#include "base/error.h"
#include "world/state.h"

// For after the solver. It also brings the broad phase's proxies up to date.
bool continuous_resolve(World *world, Error *error);
