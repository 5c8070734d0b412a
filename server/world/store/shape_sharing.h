// Sprites that are described with the same small shape share one. A crowd of them then takes less
// memory, and its pairs find their shapes in the processor's cache.
#pragma once

#include "world/types.h"

enum {
    SHAPE_HINTS = 64,
};

// By a shape's hash, the slot of a sprite that had it. Any value is harmless.
typedef struct ShapeHints {
    Slot slots[SHAPE_HINTS];
} ShapeHints;

// An equal shape that some sprite has, or else this one. It is borrowed.
Shape *shape_sharing_find(const World *world, Shape *shape);
void shape_sharing_note(World *world, Slot slot);
