// One step of a scenario: what it does, and what it expects.
#pragma once

#include "codec/value.h"
#include "room/clock_state.h"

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
