// Carries out the commands that run no handler. One that fails may have made some of its changes,
// which the caller rolls back.
#pragma once

#include "dynamics/walker/walker.h"
#include "sim/state.h"

// `walk` may be NULL.
bool apply_command(Sim *sim, Command *command, Walk *walk, Error *error);
