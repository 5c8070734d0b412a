// ctest runs the tests of dynamics/ and world/ under every rules number, which it puts in
// LEDGE_TEST_RULES. A program that is started by hand, without it, tests the newest.
#pragma once

#include "support/check.h"
#include "world/rules.h"

#include <stdlib.h>

static inline const Rules *tested_rules(void) {
    const char *number = getenv("LEDGE_TEST_RULES");
    return rules_get(number ? (uint32_t)strtoul(number, NULL, 10) : RULES_NEWEST);
}

// Skips the rest of the test unless the rules are from `first` to `last`.
static inline void only_under_rules(uint32_t first, uint32_t last) {
    if (tested_rules()->number < first || tested_rules()->number > last)
        skip();
}

static inline void since_rules(uint32_t first) {
    only_under_rules(first, RULES_NEWEST);
}
