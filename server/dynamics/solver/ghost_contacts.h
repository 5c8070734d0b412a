// Where two solids lie side by side, a body that has sunk a little into one meets the other's
// hidden side or corner, and would snag on it. For as long as impulses are being found, such a
// manifold is left out, or turned to the face that the body really bears on.
#pragma once

#include "world/contacts/contacts.h"

// The manifolds that have been changed, as they were. It lives in the tick's arena.
typedef struct Seams {
    struct Mended *mended;
    size_t count;
} Seams;

typedef enum SeamsMoment {
    BEFORE_SOLVING,
    AFTER_COLLIDING,
} SeamsMoment;

// Goes through the manifolds between moving bodies and what is not dynamic. One that is to be left
// out gets `on_seam`. False if memory runs out, and then nothing has changed.
bool seams_mend(Seams *seams, World *world, SeamsMoment moment);
// Puts them back, with their new impulses. It must come before the contacts are next changed.
void seams_restore(const Seams *seams);
