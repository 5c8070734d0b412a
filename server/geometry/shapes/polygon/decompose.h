// Cutting a concave polygon into few, fat convex pieces, with no new corners.
#pragma once

#include "base/error.h"
#include "base/heap.h"
#include "geometry/vec.h"

#include <stdint.h>

// The points are valid only during the call.
typedef void PieceSink(void *context, const Vec2 *points, uint32_t count);

// Takes a ring that winds from +x towards +y, and meets itself only as those of weld.h do. A ring
// of n corners gives at most n - 2 pieces, with at most 3 * (n - 2) points in all. `slack` covers
// the rounding of corners that lie in line, which a welded ring keeps.
bool decompose(Heap *heap, const Vec2 *ring, uint32_t count, double slack, PieceSink *sink,
               void *context, Error *error);
