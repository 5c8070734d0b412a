// Polygons as tools write them: with points that repeat but for rounding noise, and outlines that
// touch themselves, as a ring with a slit does.
#pragma once

#include "geometry/shapes/types.h"

// The ring winds from +x towards +y, and may pass through a point more than once. It is valid only
// during the call. Return false, with the error set, to stop.
typedef bool RingSink(void *context, const Vec2 *ring, uint32_t count, Error *error);

// Gives the sink a ring around each region that the outline encloses; there may be none. Fails
// with ERROR_INVALID if the outline crosses itself. No ring has a point that the outline lacks.
bool weld_outline(Heap *heap, const Vec2 *points, uint32_t count, RingSink *sink, void *context,
                  Error *error);

// Sets `found` if any two of the points would be welded. False if memory runs out.
bool weld_find_repeat(Heap *heap, const Vec2 *points, uint32_t count, bool *found);
