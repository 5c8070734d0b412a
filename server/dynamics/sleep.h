// Sleep. Bodies that bear on each other or are jointed form an island, which sleeps and wakes as
// one. Islands are not stored: they are found again in the few ticks that need them.
#pragma once

#include "world/world.h"

// Wakes the islands that something has disturbed. False if memory runs out.
bool sleep_wake_disturbed(World *world);

// Counts how long each body has been at rest, and puts to sleep the islands that have been for long
// enough. It is the tick's last step: if it fails it has changed nothing, and it cannot be undone.
bool sleep_settle(World *world);
