// A number that may be absent.
#pragma once

#include <stdbool.h>

// A zeroed one is absent.
typedef struct OptionalReal {
    double value; // 0 unless it is given
    bool given;
} OptionalReal;

static inline double optional_or(OptionalReal optional, double fallback) {
    return optional.given ? optional.value : fallback;
}
