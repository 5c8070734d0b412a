// Reading the part of a stored sprite that is not its traits. Errors have no path yet.
#pragma once

#include "codec/value.h"
#include "world/sprite.h"

// Fills in a sprite whose state is zeroed.
bool sprite_state_read(Bytes state, Sprite *sprite, Error *error);
// Checks the state that calls cannot set, and that sprite_check therefore does not cover.
bool sprite_state_check(const Sprite *sprite, Error *error);
