// The impacts of bodies that are too slow to be swept. Both functions return false if memory runs
// out.
#pragma once

#include "world/state.h"

// Before the solver, which knows no restitution: bounces the contacts that are about to close, and
// passes each bounce on to the bodies that it drives into. At most `most` manifolds have
// restitution, and ghost contacts must have been corrected.
bool contact_impacts_bounce(World *world, size_t most);

// After the collision pass: a new contact gets its impact at once rather than from the next tick's
// solver, so that the impulse comes with its `begin`.
bool contact_impacts_begin(World *world);
