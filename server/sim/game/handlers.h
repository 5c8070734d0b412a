// Runs a script's handlers, each all or nothing and within its budget.
//
// A function here fails with `out_of_work` set when a budget runs out. Like a lack of memory, that
// must end the whole call or tick, since a replay might not run out. The exception is a due input.
#pragma once

#include "sim/state.h"

// For a handler other than an input; it does nothing if the script lacks it. A handler's own
// failure is undone and becomes a notice, and this still succeeds.
bool handlers_run(Sim *sim, const HandlerCall *call, Error *error);
// Loads the script if need be, and runs the handlers of what the last tick left.
bool handlers_run_events(Sim *sim, Error *error);

// Carries out script.set, input.send, player.join or player.leave. The caller rolls back a failure.
bool handlers_run_command(Sim *sim, Command *command, Error *error);

// Call it as a tick starts.
void handlers_reset_work(Sim *sim);
// Carries out input.ran_out.
bool handlers_expect_running_out(Sim *sim, uint32_t index, Error *error);
