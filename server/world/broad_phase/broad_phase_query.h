// Spatial queries on the broad phase, which see an edit at once. Candidates come in no particular
// order and include false positives, so callers must test each and order the results by id. A query
// may rebuild a tree, which is why the world is not const; it cannot fail.
#pragma once

#include "world/types.h"

// For a caller that goes through the trees itself: brings them up to date. Not during a search.
void broad_phase_prepare_search(World *world);

// Return false to stop. A visitor may search again, but must not edit.
typedef bool BroadPhaseVisitor(void *context, Slot slot);

// Visits each sprite with a layer in `mask` that may meet the box. False if stopped. Here and
// below, sprites with no layer at all are offered too.
bool broad_phase_query_box(World *world, Box box, uint32_t mask, BroadPhaseVisitor *visit,
                           void *context);

// Returns the fraction beyond which nothing more is wanted: 1 to see everything.
typedef double BroadPhaseCastVisitor(void *context, Slot slot);

// Visits each sprite with a layer in `mask` that the box may meet as it moves by `shift`, the
// nearer ones mostly first. A ray is a box of no size.
void broad_phase_cast(World *world, Box box, Vec2 shift, uint32_t mask,
                      BroadPhaseCastVisitor *visit, void *context);

// Visits the sprites whose proxies overlap this sprite's, and that its layer, mask and group allow.
bool broad_phase_visit_partners(World *world, Slot slot, BroadPhaseVisitor *visit, void *context);
