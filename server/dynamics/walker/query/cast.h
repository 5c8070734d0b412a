// The sweep, which is the only way in which a walker's position changes.
#pragma once

#include "dynamics/walker/query/character.h"

typedef struct CastHit {
    Obstacle obstacle;
    double fraction;
    Vec2 normal; // points at the walker
} CastHit;

// Moves the walker by `shift`, or up to the first obstacle, and returns whether there was one. An
// obstacle that it already overlaps stops only a move that goes deeper.
bool character_sweep(Character *character, Vec2 shift, CastHit *hit);

// Breaks a tie between two obstacles by where they are, and by id only if they are in one place.
bool obstacle_comes_first(const Character *character, const Obstacle *one, const Obstacle *other);

// The hit as it is reported, for a walker that is still at it.
Hit cast_hit_report(const Character *character, const CastHit *hit, double fraction);
