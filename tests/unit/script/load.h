// Runs a script's top level with no room, and gathers what it prints.
#pragma once

#include "codec/output.h"
#include "script/script.h"
#include "support/check.h"

typedef struct Loaded {
    bool succeeded;
    Error error;
    Output printed; // a line for each print, and a terminator; the caller frees it
} Loaded;

// `body` need not return a table. `clock` may be NULL.
Loaded load_body(const char *body, CpuClock *clock);
// Fails the test unless the body runs and prints that one line.
void assert_prints(const char *body, const char *line);
// Fails the test unless the body fails with that code, and a message that holds `part`.
void assert_fails(const char *body, ErrorCode code, const char *part);
