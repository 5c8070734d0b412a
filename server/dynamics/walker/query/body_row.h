// The dynamic sprites that stand in a row behind one that a walker pushes.
#pragma once

#include "world/world.h"

enum {
    MAX_ROW = 32,
};

typedef struct BodyRow {
    Slot slots[MAX_ROW]; // the pushed body, and then the rest in id order
    uint32_t count;
} BodyRow;

// `direction` is a unit vector. The row is `first` alone if it may not be free to slide as one: if
// it has a joint, ends at a solid that is not dynamic, or is too long to search.
BodyRow body_row_find(World *world, Slot first, Vec2 direction);
