// A walker's hits, as the contacts of a tick.
#pragma once

#include "dynamics/walker/query/character.h"

// Whether a walker rests against a sprite, where the world has the two.
bool walker_rests_against(const World *world, Slot walker, Slot other);

// Whether the walker is still where it made this hit, so that it rests against a solid that has not
// moved since.
static inline bool character_is_at_hit(const Character *character, const CharacterHit *hit) {
    Vec2 since = vec_sub(character->pose.pos, hit->last_pos);
    return fabs(since.x) + fabs(since.y) <= character_contact_range(character);
}

// Adds a touch for each hit. It is `lasting` only if `is_last` and the walker is still at the hit;
// the caller looks at the others once everything has moved. False if memory runs out.
bool touches_add(const Character *character, bool is_last);
