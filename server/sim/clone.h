// Copying a simulation for another room.
#pragma once

#include "sim/sim.h"

// Gives what reading a snapshot of `sim` would, far sooner. The clone shares nothing with `sim`. It
// is made in the heap of `spare`, the simulation that it is to replace, and shares with that one
// the shapes, data and loaded script that have not changed. NULL if memory runs out.
Sim *sim_clone(const Sim *sim, const Sim *spare);
