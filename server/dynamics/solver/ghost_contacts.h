// Where two solids lie side by side, a body that has sunk a little into one meets the other's
// hidden side or corner, and would snag on it. For as long as impulses are being found, such a
// manifold is left out, or turned to the face that the body really bears on.
#pragma once

#include "world/contacts/contacts.h"

// The manifolds that have been changed, as they were. It lives in the tick's arena.
typedef struct GhostContacts {
    struct SavedManifold *saved;
    size_t count;
} GhostContacts;

typedef enum GhostMoment {
    BEFORE_SOLVING,
    AFTER_COLLIDING,
} GhostMoment;

// Goes through the manifolds between moving bodies and what is not dynamic. One that is to be left
// out gets `on_seam`. False if memory runs out, and then nothing has changed.
bool ghost_contacts_correct(GhostContacts *ghosts, World *world, GhostMoment moment);
// Puts them back, with their new impulses. It must come before the contacts are next changed.
void ghost_contacts_restore(const GhostContacts *ghosts);
