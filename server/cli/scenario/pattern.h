// Patterns: what a scenario says that a value should look like. docs/scenarios.md describes them.
#pragma once

#include "codec/output.h"

// Stands for part of an earlier result. It must be replaced before a pattern is matched.
#define PATTERN_SAVED "$saved"

// The innermost place at which a value departs from its pattern. It points into both.
typedef struct Mismatch {
    Error place; // its message is the path, which grows as an error's does
    const Value *expected;
    const Value *actual; // if a key is missing, the map that lacks it
    bool is_missing;     // a key
    double tolerance;    // that was allowed there; 0 if none
} Mismatch;

// Whether it is a map of conditions, such as {"$min": 0}, rather than of fields.
bool pattern_is_conditions(const Value *pattern);

// Refuses a pattern that is malformed, or that anything would match. The error has no path yet.
bool pattern_check(const Value *pattern, Error *error);

// The tolerance is for measurements, which arrive as floats. Ids, ticks and counts must be equal.
bool pattern_match(const Value *pattern, const Value *actual, double tolerance, Mismatch *mismatch);
