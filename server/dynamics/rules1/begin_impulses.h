// A body too slow to be swept is first found when it already overlaps. It gets its impact at once
// rather than from the next tick's solver, so that the impulse comes with the contact's begin.
#pragma once

#include "world/world.h"

// For the contacts that the collision pass has just begun. False if memory runs out.
bool rules1_begin_impulses_apply(World *world);
