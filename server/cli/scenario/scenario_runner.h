// Carrying out a scenario's steps, and judging each against what it expects.
#pragma once

#include "cli/scenario/scenario_session.h"

// Stops at the first step that fails, and appends lines that explain it to `explanation`. The
// status is EXIT_BAD_USAGE if the connection failed, so that nothing was learnt.
ExitStatus scenario_run(const Scenario *scenario, const char *path, ScenarioSession *session,
                        Output *explanation);
