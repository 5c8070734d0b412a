// The rules number names one exact behaviour of the simulation. When a change would alter any
// result, it gets a new number and a field here that selects it, and old numbers keep theirs.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Rules {
    uint32_t number;
} Rules;

enum {
    RULES_NEWEST = 1,
};

// NULL, with ERROR_STATE, if this build does not know that number.
const Rules *rules_find(uint64_t number, Error *error);
