// Ways out of an overlap between shapes that have many parts. Both take a set that holds, do
// bounded work, and leave the contact points out.
#pragma once

#include "geometry/overlap/overlap.h"
#include "geometry/overlap/overlap_set.h"

Overlap concave_mtv(OverlapSet *set);

// Along a unit vector.
Overlap concave_mtv_along(OverlapSet *set, Vec2 direction);
