// A scenario file, read and checked before any of it runs. docs/scenarios.md gives the format.
#pragma once

#include "room/clock_state.h"
#include "rpc/json/json.h"

#include <limits.h>

enum {
    SCENARIO_MAX_BYTES = 256 << 20, // of a file
    SCENARIO_MAX_CLIENTS = 256,
    // Leaves space in a room's name for the run's random prefix.
    SCENARIO_ROOM_MAX_CHARS = 32,
};

#define SCENARIO_FIRST_ROOM "main"

// In the order in which a step's are checked.
typedef enum Expectation {
    EXPECT_ERROR,
    EXPECT_FAILURES,
    EXPECT_RESULT,
    EXPECT_CONTACTS,
    EXPECT_TOUCHING,
    EXPECT_SPRITES,
    EXPECT_EVENTS,
    EXPECT_CLOCK,
    EXPECT_HASH,
    EXPECT_COUNT,
} Expectation;

extern const char *const EXPECTATION_NAMES[EXPECT_COUNT];

typedef struct Step {
    const char *included_from; // the path of its file; NULL for the scenario's own
    uint32_t line, number;     // in that file
    Bytes note;
    size_t client; // an index into the scenario's
    RoomName room;
    // A step has at most one of the next three.
    Excerpt method;
    uint32_t ticks;
    double wait_seconds;
    const Value *until;                  // the contact that ends its ticks early, or NULL
    const Value *args;                   // or NULL
    Bytes save_as;                       // empty if its result is not kept
    const Value *expected[EXPECT_COUNT]; // patterns, or NULL
    double tolerance;
} Step;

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
