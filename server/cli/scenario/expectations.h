// Reads a step's `expect`, and refuses one that would pass whatever happened.
#pragma once

#include "cli/scenario/step.h"

bool expectations_read(Step *step, const Value *map, Error *error);
bool step_expects_anything(const Step *step);

// Fails if the step expects events that neither it nor an earlier one, from `first` on in the same
// array, has subscribed to.
bool expectations_check_subscriptions(const Step *first, const Step *step, Error *error);
