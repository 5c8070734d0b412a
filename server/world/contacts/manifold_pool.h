// Where manifolds are kept. A tick only counts how many it has taken, first from the free ones and
// then from the pool's spare capacity, and lists those that it has retired. Both take effect when
// it commits, so there is nothing to undo.
#pragma once

#include "base/error.h"
#include "world/contacts/types.h"

// In use, those taken and those retired in this tick included.
static inline size_t manifold_pool_count(const Contacts *contacts) {
    return contacts->manifolds.count - 1 - contacts->supply.free.count + contacts->supply.taken;
}

// The index of a manifold to fill in, or NO_MANIFOLD on failure. Unless the pool is shared, this
// may move it.
uint32_t manifold_pool_take(World *world, ContactBlock *block, Error *error);
// Retires this manifold and those that follow it.
bool manifold_pool_retire(World *world, ContactBlock *block, uint32_t first);

// From here until manifold_pool_unshare, several threads may take manifolds. The pool cannot grow
// meanwhile, so it is first made larger than the tick is likely to need. These two return false if
// memory runs out.
bool manifold_pool_share(World *world);
bool manifold_pool_unshare(World *world);

void manifold_pool_commit(Contacts *contacts);
void manifold_pool_undo(Contacts *contacts);
// Gives back unused memory, and puts the manifolds in their contacts' order, in which a tick reads
// them.
void manifold_pool_pack(World *world);
