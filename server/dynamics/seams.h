// Where two solids lie side by side, a body that has sunk a little into one meets the other's
// hidden side or corner, and would snag on it. Such a contact is known by this: the part that it
// is on rises no higher than the face that the body already bears on. That holds for tiles, chains,
// concave shapes and separate sprites alike, so no shape needs to know its neighbours.
#pragma once

#include "world/contacts.h"

typedef struct PlacedPart {
    const Part *part;
    Pose pose;
} PlacedPart;

// Whether `part` reaches further along the unit normal than `neighbour` by at most `slop`.
bool seam_hides(PlacedPart neighbour, Vec2 normal, PlacedPart part, double slop);

// Sets `on_seam` in the manifolds between moving bodies and what is not dynamic. With `mend`, one
// that is nearly level with the face takes that face's normal instead, and so still bears load.
bool seams_mark(World *world, bool mend);
