// Keeps the manifolds of a solid pair in step with its poses.
#pragma once

#include "base/error.h"
#include "world/contacts/types.h"

// Gives a solid pair the manifolds that its present poses call for. If it has none, `gap` tells
// at least how far it is from needing one; otherwise that is 0.
bool contact_update_manifolds(World *world, ContactBlock *block, Contact *contact,
                              const PairFrame *frame, double *gap, Error *error);
