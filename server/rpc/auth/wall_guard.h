// What a token with a wall may ask. Its answers and events are filtered by room/walls/sight.h.
#pragma once

#include "room/walls/sight.h"

// These fail with ERROR_DENIED, and pass everything where there is no wall.

bool wall_admits_method(const Wall *wall, const char *method, Error *error);
// A change may name only sprites that are in sight, or the followed one. Otherwise its outcome
// would tell whether a hidden sprite exists, and of what kind it is.
bool sight_admits_command(const Sight *sight, const Command *command, Error *error);
