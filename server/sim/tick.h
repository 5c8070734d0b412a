// The order of a tick, and the one gate that every command passes.
#pragma once

#include "dynamics/walker/walker.h"
#include "sim/state.h"

// Runs a command now, all or nothing, and leaves it uncommitted. `walk` may be NULL.
bool tick_run_command(Sim *sim, Command *command, Walk *walk, Error *error);
// As sim_tick.
bool tick_run(Sim *sim, Error *error);
