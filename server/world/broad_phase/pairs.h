// The list of candidate pairs: the sprites whose fat AABBs overlap, in id order.
#pragma once

#include "base/error.h"
#include "world/broad_phase/types.h"

// Brings the broad phase's `pairs` up to date with its moved proxies.
bool pairs_update(World *world, Error *error);

// Sets ERROR_LIMIT for too many touching pairs, and returns false.
bool pairs_over_limit(Error *error);
