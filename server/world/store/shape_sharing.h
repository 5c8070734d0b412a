// Sprites that are described with the same small shape share one. A crowd of them then takes less
// memory, and its pairs find their shapes in the processor's cache.
#pragma once

#include "world/types.h"

// An equal shape that some sprite has, or else this one. It is borrowed.
Shape *shape_sharing_find(const World *world, Shape *shape);
void shape_sharing_note(World *world, Slot slot);
