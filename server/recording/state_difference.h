// Finds the first thing in which two states differ: a sprite, a joint, a timer, a setting or a part
// of the game.
#pragma once

#include "codec/map_builder.h"
#include "sim/sim.h"

// Adds `what`, which is a few words, and whichever apply of `sprite`, `joint` or `timer`, `fields`,
// `a` and `b`, and others that docs/recordings.md lists. `words` gets one line, which takes the
// second state for the right one: "sprite 7: max_speed: is 13, not 12".
void state_difference_report(Sim *const sims[2], MapBuilder *report, Error *words);
