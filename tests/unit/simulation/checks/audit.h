// Stops the world, and holds every client's views against what the rooms really hold.
#pragma once

#include "simulation/harness.h"

// Each room runs for a tick or more, and is left paused. Nothing may be set to fail.
void audit_views(Harness *harness);
// Lets a second pass, after which all that a working recorder has seen must be on disk. The rooms
// must be paused.
void audit_wait_for_disk(Harness *harness);
