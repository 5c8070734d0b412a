// The list of candidate pairs: the sprites whose fat AABBs overlap, in id order.
#pragma once

#include "base/error.h"
#include "world/broad_phase/types.h"

// Notes that the pair is at least this far from needing a manifold.
void pair_note_gap(const World *world, Pair *pair, double gap);

// Brings `pairs` up to date.
bool pairs_update(World *world, Error *error);

// Sets ERROR_LIMIT for too many touching pairs, and returns false.
bool pairs_over_limit(Error *error);
