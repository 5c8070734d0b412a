// Whether two solids that lie side by side hide each other's sides and corners. It goes by their
// placed parts alone, so it holds for tiles, chains, concave shapes and separate sprites alike.
#pragma once

#include "geometry/shapes/shape.h"

typedef struct PlacedPart {
    const Part *part;
    Pose pose;
} PlacedPart;

// A part that a body meets, and the unit normal from it towards the body.
typedef struct PartContact {
    PlacedPart placed;
    Vec2 normal;
} PartContact;

// Whether `part` reaches further along the meeting's normal than its part by at most `slop`.
bool internal_edge_hides(PartContact contact, PlacedPart part, double slop);

// A corner that has sunk in across a join meets both parts with the body's own faces, so that
// neither normal is the floor's. True if that of `met` leans off one of its faces towards an end at
// which `neighbour` carries the face on. `face` is then that face's normal, in the part's frame.
bool internal_edge_tilts(PlacedPart body, PartContact neighbour, PartContact met, double slop,
                         Vec2 *face);
