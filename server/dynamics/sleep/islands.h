// Bodies that bear on each other or are jointed form an island, which sleeps and wakes as one.
// Islands are not stored: they are found again in the few ticks that need them.
#pragma once

#include "world/internal.h"

// Union-find over slots, in the tick's arena. Only members' slots are ever set or read.
typedef struct Islands {
    World *world;
    Slot *parent;
    bool *restless;   // by root: something outside the island disturbs it
    uint32_t members; // the flags that a member has: IS_ASLEEP or IS_MOVING, and IS_DYNAMIC
    bool any_disturbed, out_of_memory;
} Islands;

// Wakes the islands that something has disturbed. False if memory runs out.
bool islands_wake_disturbed(World *world);

// Takes the memory for the islands of the bodies that are awake. False if it runs out.
bool islands_reserve_awake(Islands *islands, World *world);
void islands_find_awake(Islands *islands);

static inline bool islands_hold(const Islands *islands, Slot slot) {
    return slot != NO_SLOT &&
           (world_flags(islands->world, slot) & islands->members) == islands->members;
}

static inline Slot islands_root(Islands *islands, Slot slot) {
    while (islands->parent[slot] != slot)
        slot = islands->parent[slot] = islands->parent[islands->parent[slot]];
    return slot;
}
