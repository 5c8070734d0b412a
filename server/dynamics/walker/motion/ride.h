// Following the solids that have moved in this tick, which carry a walker or push it.
#pragma once

#include "dynamics/walker/query/character.h"

typedef struct Ride {
    Vec2 carried; // how far the ground has taken the walker
    Vec2 blocked; // and how much further it would have
    bool crushed; // at any moment
} Ride;

// Whether a kinematic solid passes near the walker in this tick, or moves as its ground. If so, it
// brings `ground` up to date with the edits, so it must come before any walker moves.
bool character_meets_movers(Character *character);

// Takes the walker through the tick with these movers. Its ground carries it if that is one of them
// and `carries` is true.
Ride character_ride(Character *character, Movers movers, bool carries);
