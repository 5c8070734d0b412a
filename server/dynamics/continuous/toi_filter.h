// Decides which solid pairs need a time of impact. All others are left to the solver.
#pragma once

#include "world/internal.h"

// How a body moves along its present segment, over the length of a whole tick.
typedef struct Sweep {
    float shift_x, shift_y;
    float turn_reach; // how far its turning alone takes any of its points
    float share;      // of the tick, that the segment has
} Sweep;

// Its arrays are by Move, plus 1, with room for sleepers that wake. Number 0 is still.
typedef struct ToiFilter {
    World *world;
    Sweep *sweeps;
    uint8_t *neighbours; // how many dynamic sprites it had contacts with as the tick began
} ToiFilter;

// False if memory runs out.
bool toi_filter_create(World *world, ToiFilter *filter);
// Takes in a body that has woken, or has a new segment.
void toi_filter_wake(ToiFilter *filter, Slot slot);
void toi_filter_update(ToiFilter *filter, Slot slot);

// Whether the pair moves far enough to pass through, or sink too deep, unseen.
bool toi_filter_is_fast(const ToiFilter *filter, Slot a, Slot b);
// Whether an anchored contact is not fast, but is so deep already that it may sink too far.
bool toi_filter_is_pressed(const ToiFilter *filter, const Contact *contact);
