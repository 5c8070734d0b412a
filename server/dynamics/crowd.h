// A body is in a crowd if it bears on several others. Its contacts act on it at every substep, so
// what is done one pair at a time, sweeps and rebounds, costs much there and adds little.
#pragma once

#include "world/contacts/types.h"

enum {
    CROWD_NEIGHBOURS = 2,
};

// Whether the contact's sprites count as each other's neighbours.
static inline bool contact_joins_bodies(const Contact *contact) {
    return (contact->manifolds != NO_MANIFOLD) & !(contact->flags & CONTACT_ANCHORED);
}
