// One walk under rules 1. It only reads the world; the caller applies the outcome.
#pragma once

#include "dynamics/walker/walk.h"

Walk slide_walk(World *world, Slot slot, WalkOrder order);
