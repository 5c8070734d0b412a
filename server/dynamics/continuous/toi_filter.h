// Decides which solid pairs need a time of impact. All others are left to the solver.
#pragma once

#include "world/internal.h"

// How a sprite moves along its present segment, over the length of a whole tick.
typedef struct Sweep {
    float shift_x, shift_y, turn;
    float turn_reach; // how far its turning alone takes any of its points
    float share;      // of the tick, that the segment has
    // Two bodies are swept once they pass each other by the lesser `half_thickness` times the
    // lesser `leeway`. What is not an awake body has none.
    float half_thickness, leeway;
    uint32_t neighbours; // how many dynamic sprites it had contacts with as the tick began
} Sweep;

// Its array is by Move, plus 1, with room for sleepers that wake. Number 0 is still.
typedef struct ToiFilter {
    World *world;
    Sweep *sweeps;
} ToiFilter;

static inline Sweep *toi_filter_sweep(const ToiFilter *filter, Slot slot) {
    const World *world = filter->world;
    uint32_t moves = !!(world_flags(world, slot) & IS_MOVING);
    return &filter->sweeps[(world->sprites.move[slot] + 1) & -moves];
}

// False if memory runs out.
bool toi_filter_create(World *world, ToiFilter *filter);
// Takes in a body that has woken, or has a new segment.
void toi_filter_wake(ToiFilter *filter, Slot slot);
void toi_filter_update(ToiFilter *filter, Slot slot);

// Whether the pair moves far enough to pass through, or sink too deep, unseen.
bool toi_filter_is_fast(const ToiFilter *filter, Slot a, Slot b);
// A bit for each of the broad phase's pairs, set if it is solid and fast. NULL if memory runs out.
const uint64_t *toi_filter_pairs(const ToiFilter *filter);
// Whether an anchored contact is not fast, but is so deep already that it may sink too far.
bool toi_filter_is_pressed(const ToiFilter *filter, const Contact *contact);
