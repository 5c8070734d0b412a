// A moment of a sweep at which a body meets one part, and what the solids beside that part make of
// it. If the part is a dynamic sprite's, there are none.
#pragma once

#include "dynamics/internal_edges.h"
#include "world/world.h"

typedef struct Encounter {
    World *world;
    Slot a, b;       // a is the body
    double fraction; // of the tick
    PlacedPart body, met;
    double slop;
    int64_t *work_left;
} Encounter;

// How far the body has sunk into a solid that hides the part; 0 if into none.
double encounter_depth_behind_seam(const Encounter *encounter);

// Whether the hit's normal is one that a join buries. If so, it becomes that of the face above.
bool encounter_is_buried(const Encounter *encounter, Vec2 *normal);
