// Following the solids that have moved in this tick, which carry a walker or push it.
#pragma once

#include "dynamics/walker/query/character.h"

// Whether a kinematic solid passes near the walker in this tick, or moves as its ground.
bool character_is_near_movers(Character *character);

// Takes the walker through the tick with these movers. Its ground carries it if that is one of them
// and `carries` is true. Returns how far it was carried, and adds to `blocked` what was lost.
Vec2 character_ride(Character *character, Movers movers, bool carries, Vec2 *blocked);
