// Bodies that a call has put deep inside one another part without gaining speed.
#pragma once

#include "world/state.h"

// For after the solver has stored its velocities. False if memory runs out.
bool placed_heaps_calm(World *world);
