// Minimum translation vectors between shapes that have many parts. Both functions take a set whose
// shapes overlap, do bounded work, and leave the contact points unset.
#pragma once

#include "geometry/hit.h"
#include "geometry/overlap/overlap_set.h"

Overlap concave_mtv(OverlapSet *set);

// Along a unit vector.
Overlap concave_mtv_along(OverlapSet *set, Vec2 direction);
