// Calls that succeed in the fixture: at least one for each method.
#pragma once

#include "simulation/fixture.h"

// What stands for the $ in a call's arguments.
typedef enum Insert {
    INSERT_NOTHING,
    INSERT_JWT,
    INSERT_PLAYER_JWT,
    INSERT_SNAPSHOT,
    INSERT_RECORDING,
    INSERT_NAME, // of that recording
} Insert;

typedef struct CallSpec {
    const char *method;
    int room;
    const char *pairs;
    Insert insert;
    ViewRequest view_request;
} CallSpec;

typedef struct Case {
    CallSpec call;
    CallSpec prelude; // made before anything fails, if it has a method
} Case;

extern const Case CASES[];
extern const size_t CASE_COUNT;

void client_ask_for(Client *client, const CallSpec *ask);
