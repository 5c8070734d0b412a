// Getting a walker out of solids that have come to overlap it, without crossing any.
#pragma once

#include "dynamics/walker/query/character.h"

// Frees the walker if it can, and sets `crushed` to whether it could not.
void character_depenetrate(Character *character);

// For a walker that has just grown, and whose old shape had its centre at this point. Keeps it on
// that side of any thin solid that its shortest way out would now cross.
void character_keep_side(Character *character, Vec2 old_centre);
