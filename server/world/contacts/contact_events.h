// Turns what a pair did during a tick into `begin` and `end` events.
#pragma once

#include "world/contacts/types.h"

typedef struct PairOutcome {
    ContactBlock *block;
    Contact *contact; // as the tick ends
    uint32_t index;   // its index among those that the block has made
    bool was_touching, was_passing;
    const Keyed *touches; // in `touch_order`
    size_t touch_count;
} PairOutcome;

// False if memory runs out.
bool contact_events_add(World *world, const PairOutcome *outcome);

// When and where a touch began. A crowd makes many that nobody reads, so the sweep for some is left
// to the first reader, who must come before the next edit.
const Hit *touch_hit(const World *world, Touch *touch);
