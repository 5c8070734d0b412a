// A moment of a sweep at which a body meets one part, and what the solids beside that part make of
// it. If the part is a dynamic sprite's, there are none.
#pragma once

#include "dynamics/internal_edges.h"
#include "world/world.h"

typedef struct ToiScene {
    World *world;
    Slot a, b;       // a is the body
    double fraction; // of the tick
    PlacedPart body, met;
    double slop;
    int64_t *work_left;
} ToiScene;

// How far the body has sunk into a solid that hides the part; 0 if into none.
double toi_depth_in_neighbours(const ToiScene *scene);

// Whether the hit's normal is one that a join buries. If so, it becomes that of the face above.
bool toi_is_on_internal_edge(const ToiScene *scene, Vec2 *normal);
