// Fast bodies that fly side by side have long boxes, which meet far more often than the bodies do.
// Such a body needs a new proxy in every tick anyway, so the search leaves out a pair of them whose
// bounding circles stay apart all the way. They are marked PAIRS_FOR_PATH, and any change to the
// path of either then has its pairs found again.
#pragma once

#include "world/state.h"

// Returns the circles of each leaf of the moving tree, and marks their bodies. NULL if few bodies
// are fast, or memory runs out.
const SweptCircles *swept_circles_create(World *world);
