// Ways out of an overlap between shapes that have many parts. Both take a tangle that holds, do
// bounded work, and leave the contact points out.
#pragma once

#include "geometry/overlap/overlap.h"
#include "geometry/overlap/overlap_set.h"

Overlap escape_shortest(Tangle *tangle);

// Along a unit vector.
Overlap escape_along(Tangle *tangle, Vec2 direction);
