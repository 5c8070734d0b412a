// A scenario file, read and checked before any of it runs. docs/scenarios.md gives the format.
#pragma once

#include "cli/scenario/step.h"
#include "rpc/json/json.h"

#include <limits.h>

enum {
    SCENARIO_MAX_BYTES = 256 << 20, // of a file
    SCENARIO_MAX_CLIENTS = 256,
    // Leaves space in a room's name for the run's random prefix.
    SCENARIO_ROOM_MAX_CHARS = 32,
};

#define SCENARIO_FIRST_ROOM "main"

typedef struct IncludedFile {
    Document document;
    char path[PATH_MAX];
} IncludedFile;

typedef struct Scenario {
    Document document; // which the rest points into
    Bytes name;
    const Value *room; // arguments for the first room, or NULL
    List clients;      // their names; with none there is one, unnamed
    ARRAY(Step) steps;
    ARRAY(IncludedFile *) included;
} Scenario;

// `source` is the file's bytes as they were saved. The files that it refers to are found from its
// `path`, and are not read if that is NULL. Free the scenario after a failure too.
bool scenario_read(Scenario *scenario, Bytes source, const char *path, Heap *heap, Error *error);
void scenario_free(Scenario *scenario);
