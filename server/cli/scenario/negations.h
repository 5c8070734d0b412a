// A "$not" holds when its pattern does not match, and so always holds if the pattern is mistaken.
// This finds such patterns: one with a misspelt field or word, a value of the wrong type or out
// of range, or a contact that cannot be.
#pragma once

#include "cli/scenario/scenario.h"

// What a pattern is about, where that says more than the value that was observed.
typedef enum PatternSubject {
    SUBJECT_ANY,
    SUBJECT_HASH,
    SUBJECT_EVENTS,   // by topic
    SUBJECT_CHANGES,  // a list of begins and ends
    SUBJECT_TOUCHING, // a list of stays
    SUBJECT_CHANGE,   // one begin or end
} PatternSubject;

typedef struct NegationCheck {
    const Scenario *scenario;
    // All that there can be, ascending. NULL if a script or a snapshot may bring sprites and
    // timers.
    const U32Array *sprite_ids;
    Heap *heap;
} NegationCheck;

// Checks each "$not" in a pattern. The error has no path yet.
bool negations_check(const NegationCheck *check, const Value *pattern, const Value *actual,
                     PatternSubject subject, Error *error);
// Checks a whole pattern, as if it stood in one.
bool pattern_could_match(const NegationCheck *check, const Value *pattern, PatternSubject subject,
                         Error *error);
