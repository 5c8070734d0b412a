// What a wall lets through just now. All that goes to a walled token is tested here.
#pragma once

#include "room/room_state.h"
#include "room/views/region.h"

// It is good until the room changes.
typedef struct Sight {
    const Wall *wall; // if NULL, everything is in sight
    Region region;
} Sight;

Sight sight_of(Room *room, const Wall *wall);

// Behind a wall, these are false for a sprite that does not exist.
bool sight_holds_slot(const Sight *sight, Slot slot);
bool sight_holds(const Sight *sight, uint32_t id);
// For the last tick's reports, which still name the sprites that it removed.
bool sight_holds_reported(const Sight *sight, uint32_t id);

// The region of a view behind the wall. It cannot follow a sprite that is out of sight, because
// what it showed would tell where that is.
Region sight_view_region(const Sight *sight, const ViewSpec *spec);
