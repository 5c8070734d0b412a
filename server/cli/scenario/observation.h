// The actual value that each kind of expectation is matched against.
#pragma once

#include "cli/scenario/scenario_session.h"

typedef struct Observation {
    ScenarioSession *session;
    ScenarioClient *client;
    const char *room;
    const Received *reply; // to the step's own call
    Error *error;
} Observation;

// Writes the value that the pattern is about.
bool observe(const Observation *of, Expectation kind, const Value *pattern, Output *out);
