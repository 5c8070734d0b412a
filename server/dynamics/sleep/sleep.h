// When bodies are at rest, and their islands fall asleep.
#pragma once

#include "world/world.h"

// Counts how long each body has been at rest, and puts to sleep the islands that have been for long
// enough. It is the tick's last step: if it fails it has changed nothing, and it cannot be undone.
bool sleep_settle(World *world);
