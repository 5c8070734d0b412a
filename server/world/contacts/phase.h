// The phases of a contact, and the record that stands for one contact event.
#pragma once

#include <stdint.h>

typedef enum Phase {
    PHASE_BEGIN,
    PHASE_STAY,
    PHASE_END,
} Phase;

// Valid until the next tick starts.
typedef struct Report {
    uint32_t a, b;
    Phase phase;
    uint32_t contact, touch; // where its details are kept
} Report;
