// What a scenario's steps imply, taken together.
#pragma once

#include "cli/scenario/scenario.h"

// Whether it has a literal hash and names no rules, as a file does that was written for rules 1.
bool scenario_assumes_rules_1(const Scenario *scenario);

// Fills an empty array with the ids of the sprites that its calls set, ascending. False if it can
// have others, as from a script or a snapshot, or if memory runs out.
bool scenario_list_sprite_ids(const Scenario *scenario, Heap *heap, U32Array *ids);

// Whether a step from `first` on expects the failures of that room.
bool scenario_expects_failures(const Scenario *scenario, size_t first, const char *room);
// Whether a step gives that room a waiting call, or a timer with calls.
bool scenario_defers_calls(const Scenario *scenario, const char *room);
// Whether a step sets a timer of that name, or of one that is known only when it runs.
bool scenario_sets_timer(const Scenario *scenario, Bytes name);
